// What a Bluetooth controller, and the peers behind it, answer to the host's packets.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each of these writes to VHCI_FD.

// Takes a packet as /dev/vhci gives it, with its type first.
void controller_answer(const uint8_t *packet, size_t size);

// Has the two peers connect that descriptions know: aa:aa:aa:aa:aa:10 over BR/EDR with the handle
// 200, and aa:aa:aa:aa:aa:11 over LE with 201. The bytes are in the order of the wire.
void controller_connect_peers(void);
