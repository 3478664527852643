// Pseudo-calls on sockets.
#pragma once

// Asks through `fd`, or through a socket of its own if that is negative.
long syz_genetlink_get_family_id(long name, long fd);

// Makes a socket in the initial network namespace, the only one that some families work in.
long syz_init_net_socket(long family, long type, long protocol);
