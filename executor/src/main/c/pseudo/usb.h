// USB devices that a program plugs into the kernel's own host controller, dummy_hcd.
#pragma once

// Answers the host until it has chosen a configuration, and returns the device.
long syz_usb_connect(long speed, long size, long descriptors, long extras);

// Goes on until ath9k_htc has sent the device its firmware.
long syz_usb_connect_ath9k(long speed, long size, long descriptors, long extras);

// Answers one control request, or stalls it if the tables have nothing for it.
long syz_usb_control_io(long fd, long descriptors, long responses);

long syz_usb_ep_write(long fd, long address, long size, long data);
long syz_usb_ep_read(long fd, long address, long size, long data);
long syz_usb_disconnect(long fd);
