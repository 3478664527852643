// Connections with both ends in the guest.
#pragma once

// Connects two sockets over loopback, and fills `ends` with the client, the server and the
// listener. For SCTP there follow the server's verification tag, the client's first TSN and the
// server's. `options` is a mask of the CONNECTION_ flags in connection.c.
long syz_connect_pair(long family, long type, long protocol, long options, long ends);

// Delivers chunks to an SCTP socket as if its peer had sent them. The sequence numbers in the
// chunks count from `peer_tsn` or `own_tsn`, whichever the kind of chunk refers to.
long syz_sctp_inject(long fd, long tag, long peer_tsn, long own_tsn, long chunks, long size);
