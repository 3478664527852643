// Disk images, which programs carry in zlib format.
#pragma once

// Mounts an image, or no device at all if `size` is 0, and opens the new directory.
long syz_mount_image(long type, long directory, long flags, long options, long enter, long size, long image);

// Has the kernel read an image's partition table, and links ./file0, ./file1... to the partitions.
long syz_read_part_table(long size, long image);

// Closes the files of the image that was mounted last, mounts it anew and enters it. With
// `power_cut` the image is taken as it was before unmounting, so that its journal is replayed.
long syz_mount_again(long flags, long power_cut);
