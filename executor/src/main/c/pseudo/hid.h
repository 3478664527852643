// HID devices, made through /dev/uhid.
#pragma once

// Sends a UHID_CREATE2 event and binds a driver on the calling thread, so that its probe has
// coverage. Meanwhile the device answers requests for reports with `feature`, a report's bytes.
// Fills `nodes` with the uhid, hidraw and evdev descriptors; -1 for a node that the driver left out.
long syz_hid_create(long event, long size, long feature, long feature_size, long nodes);
