// The pseudo-call that puts packets through whatever a program has set up.
#pragma once

// Sends a burst of packets out through the device with this index, or lets them arrive on the tap
// device. Index 0 leaves the way out to the routes. A device of the program's own is brought up and
// given addresses first. What becomes of the packets does not show in the result, since that may
// depend on time and chance. `after` is not used: it lets descriptions tie the call to others.
long syz_net_traffic(long after, long device, long burst);
