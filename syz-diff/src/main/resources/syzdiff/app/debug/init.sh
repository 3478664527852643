# The first program of a guest of "syz-diff debug". BusyBox's shell runs it.
export PATH=/bin HOME=/root PS1='guest# '
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
mount -t devtmpfs dev /dev
mount -t sysfs sys /sys
mkdir /dev/pts /dev/shm
mount -t tmpfs shm /dev/shm
# A kernel need not have these.
{
	mount -t devpts -o ptmxmode=0666 pts /dev/pts
	mount -t debugfs debug /sys/kernel/debug
	mount -t tracefs trace /sys/kernel/tracing
	mount -t securityfs security /sys/kernel/security
	mount -t configfs config /sys/kernel/config
	ip link set lo up
} 2>/dev/null
for module in $(cat /modules/order 2>/dev/null); do
	insmod "/modules/$module.ko"
done
cd /root
# Only a session with a terminal of its own gets Ctrl-C.
setsid sh -c 'exec sh -i <>/dev/ttyS0 >&0 2>&0'
reboot -f
