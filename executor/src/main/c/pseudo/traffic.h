// The pseudo-calls that put packets through whatever a program has set up.
#pragma once

// Sends a burst of packets out through a device, or lets them arrive on the tap device. What becomes
// of them does not show in the result, since that may depend on time and chance. `after` is not
// used: it lets descriptions tie the call to others.
long syz_net_traffic(long after, long burst);

// syz_netlink_send, and if all is accepted, some bursts. As one call, the request cannot lose its
// traffic to minimisation, and what the packets are compared with becomes hints for the request.
long syz_netlink_use(long fd, long messages, long size, long bursts, long count);
