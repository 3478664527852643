# Makes the file `image` in the working directory. $1 is a name from images.tsv.
#
# Feature sets without checksums come first, unless ImageChecksum can repair them. File contents are
# one repeated byte, which mutation passes over. Nothing here needs root.
set -eu
PATH=$PATH:/usr/sbin:/sbin

filled() {
	head -c "$1" /dev/zero | tr '\0' a
}

blank() {
	truncate -s "$1" image
}

# Enough for a directory of more than one block.
long_names=$(seq -f "entry-%02g-$(filled 50)" 20)

# The names that image.txt has, in the bundled descriptions.
plain_tree() {
	mkdir -p tree/file0 tree/many
	filled 100 >tree/file0/file0
	filled 10000 >tree/file1
	: >tree/many/a
	for name in $long_names; do
		: >"tree/many/$name"
	done
}

unix_tree() {
	plain_tree
	for block in 0 2 4 6 8 10; do
		dd if=tree/file1 of=tree/sparse bs=4096 count=1 seek=$block status=none
	done
	ln tree/file1 tree/hard
	ln -s file1 tree/link
	ln -s "$(filled 200)" tree/long
	mkfifo tree/fifo
	# The file system of the temporary folder may have no extended attributes.
	setfattr -n user.a -v small tree/file0/file0 && setfattr -n user.b -v "$(filled 300)" tree/file1 || true
}

ext() {
	size=$1
	shift
	unix_tree
	mke2fs -q -F -N 64 -d tree -E root_owner=0:0 "$@" image "$size"
	debugfs -w -f - image <<-END
		mknod null c 1 3
		ea_set file0/file0 user.a small
		ea_set file1 user.b $(filled 300)
	END
	# This indexes the long directory, and says so with status 1.
	e2fsck -fyD image || [ $? = 1 ]
}

btrfs_image() {
	unix_tree
	blank 16M
	mkfs.btrfs -q --mixed -n 4096 -m single -d single --rootdir tree "$@" image
}

xfs_image() {
	plain_tree
	cat >prototype <<-END
		none
		0 0
		d--777 0 0
		file0 d--777 0 0
		file0 ---666 0 0 tree/file0/file0
		\$
		file1 ---666 0 0 tree/file1
		link l--777 0 0 file1
		long l--777 0 0 $(filled 200)
		fifo p--666 0 0
		null c--666 0 0 1 3
		many d--777 0 0
		a ---666 0 0 tree/many/a
		$(printf '%s ---666 0 0 tree/many/a\n' $long_names)
		\$
		\$
	END
	blank 16M
	# Only its own test suite may ask mkfs.xfs for less than 300 MB.
	TEST_DIR=1 TEST_DEV=1 QA_CHECK_FS=1 mkfs.xfs -q -d agcount=1 -p prototype "$@" image
}

f2fs_image() {
	unix_tree
	rm tree/fifo
	blank 64M
	mkfs.f2fs -q "$@" image
	sload.f2fs -f tree image || [ $? = 1 ]
}

fat() {
	size=$1
	shift
	plain_tree
	mkfs.fat -C "$@" image "$size"
	MTOOLS_SKIP_CHECK=1 mcopy -s -i image tree/* ::
}

udf() {
	blank 1M
	mkudffs -b 512 "$@" image
}

squashfs() {
	unix_tree
	mksquashfs tree image -quiet -all-root -b 4096 -p 'null c 666 0 0 1 3' "$@"
}

case $1 in
ext4) ext 4M -t ext4 -b 1024 -I 256 -O ^metadata_csum,^uninit_bg,^resize_inode,fast_commit ;;
ext4-inline) ext 512k -t ext4 -b 1024 -I 256 -O ^metadata_csum,^uninit_bg,^has_journal,inline_data,ea_inode,large_dir ;;
ext4-bigalloc) ext 2M -t ext4 -b 4096 -C 16384 -I 256 -O ^metadata_csum,^uninit_bg,^has_journal,bigalloc,encrypt,verity ;;
ext4-groups) ext 4M -t ext4 -b 1024 -I 256 -g 2048 -O metadata_csum,meta_bg,^resize_inode,64bit,fast_commit ;;
ext4-quota) ext 1M -t ext4 -b 1024 -I 256 -O ^metadata_csum,^uninit_bg,^has_journal,quota,project ;;
ext4-indirect) ext 2M -t ext3 -b 1024 -I 128 ;;
ext2) ext 512k -t ext2 -b 1024 -I 128 ;;
btrfs) btrfs_image -O no-holes -R free-space-tree ;;
btrfs-old) btrfs_image -O ^no-holes,^skinny-metadata,^extref -R ^free-space-tree ;;
btrfs-quota) btrfs_image -R quota ;;
xfs) xfs_image -m reflink=1,rmapbt=1 ;;
xfs-plain) xfs_image -b size=1024 -m reflink=0,finobt=0 -i sparse=0 ;;
f2fs) f2fs_image ;;
f2fs-extra) f2fs_image -O extra_attr,flexible_inline_xattr,inode_crtime,compression,encrypt ;;
fat12 | msdos) fat 256 -F 12 -s 1 ;;
fat16) fat 4096 -F 16 -s 1 ;;
fat32) fat 34000 -F 32 -s 1 ;;
exfat) blank 4M && mkfs.exfat -c 4K image ;;
udf) udf -m hd -r 2.01 ;;
udf-old) udf -m hd -r 1.02 --ad=short --noefe --space=unalloctable ;;
udf-sparing) blank 4M && mkudffs -b 2048 -m cdrw image ;;
udf-virtual) blank 2M && mkudffs -b 2048 -m cdr image && blank 600K ;;
udf-bridge) plain_tree && genisoimage -quiet -no-pad -udf -o image tree ;;
squashfs) squashfs -noI -noD -noF -noX ;;
squashfs-packed) squashfs -comp gzip -always-use-fragments ;;
erofs) unix_tree && mkfs.erofs --quiet -E nosbcrc image tree ;;
erofs-packed) unix_tree && mkfs.erofs --quiet -E nosbcrc -z lz4 image tree ;;
iso9660) unix_tree && genisoimage -quiet -no-pad -R -o image tree ;;
iso9660-joliet) plain_tree && genisoimage -quiet -no-pad -J -joliet-long -o image tree ;;
jfs) blank 16M && mkfs.jfs -q image ;;
ntfs3) blank 2M && mkntfs -q -F -f image ;;
nilfs2) blank 2M && mkfs.nilfs2 -q -b 1024 -B 64 image ;;
reiserfs) blank 8M && mkreiserfs -q -f -f -s 513 image ;;
gfs2) blank 32M && mkfs.gfs2 -q -O -p lock_nolock -J 8 -r 32 image ;;
minix) blank 256K && mkfs.minix -3 image ;;
minix-old) blank 256K && mkfs.minix -1 image ;;
cramfs) unix_tree && mkfs.cramfs tree image ;;
romfs) unix_tree && genromfs -d tree -f image ;;
bfs) blank 256K && mkfs.bfs image ;;
esac
