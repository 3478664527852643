// Devices for a driver under review. The kernel needs the fake device helper, whose fake.h has the
// formats.
#pragma once

// Adds a device, with no driver bound yet. It is removed when the returned descriptor is closed.
long syz_device_add(long request);

// Goes through `count` of the sysfs attributes that the driver has made, in order of their paths
// from number `first`. It writes `text` to each, unless `size` is 0, and then reads it.
long syz_device_attributes(long device, long first, long count, long text, long size);
