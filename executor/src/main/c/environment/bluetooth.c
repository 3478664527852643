#include "environment/bluetooth.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "environment/hci_controller.h"
#include "pseudo/sockets.h"
#include "runtime/idle.h"
#include "runtime/system.h"

// The kernel exports no header with these.
#define BLUETOOTH_PROTOCOL_HCI 1
#define BLUETOOTH_DEVICE_UP _IOW('H', 201, int)
#define VHCI_VENDOR_PACKET 0xff

#define CONTROLLER_STACK_SIZE (64 << 10)

const char *bluetooth_check(void)
{
	return access("/dev/vhci", F_OK) == 0 ? NULL : "the kernel lacks CONFIG_BT_HCIVHCI";
}

static void *serve_controller(void *unused)
{
	uint8_t packet[64];
	for (ssize_t size; (size = read(VHCI_FD, packet, sizeof(packet))) > 0;)
		controller_answer(packet, size);
	return unused;
}

static bool start_controller_thread(void)
{
	// The program's signals are for the program's threads.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, CONTROLLER_STACK_SIZE);
	bool started = pthread_create(&thread, &attributes, serve_controller, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

// Returns the controller's index, or -1.
static int register_controller(void)
{
	uint8_t packet[4] = {VHCI_VENDOR_PACKET, 0};
	if (!reserve_fd(open("/dev/vhci", O_RDWR), VHCI_FD) || write(VHCI_FD, packet, 2) != 2 ||
	    read(VHCI_FD, packet, sizeof(packet)) != sizeof(packet) || packet[0] != VHCI_VENDOR_PACKET)
		return -1;
	return packet[2] | packet[3] << 8;
}

void bluetooth_provide(void)
{
	int hci = syz_init_net_socket(AF_BLUETOOTH, SOCK_RAW, BLUETOOTH_PROTOCOL_HCI);
	if (hci < 0)
		return;
	// The kernel powers a new controller on by itself, but off again unless someone asks for it.
	int index = register_controller();
	if (index >= 0 && start_controller_thread() &&
	    (ioctl(hci, BLUETOOTH_DEVICE_UP, index) == 0 || errno == EALREADY)) {
		controller_connect_peers();
		await_idle();
	}
	close(hci);
}
