#include "environment/hci_controller.h"

#include <string.h>
#include <unistd.h>

#include "runtime/system.h"

#define BT_ADDRESS(last) 0xaa, 0xaa, 0xaa, 0xaa, 0xaa, last
#define BT_ADDRESS_AT(bytes) (bytes)[0], (bytes)[1], (bytes)[2], (bytes)[3], (bytes)[4], (bytes)[5]
#define LE16(value) ((value) & 0xff), ((value) >> 8)
#define CLASSIC_PEER 0x10
#define CLASSIC_HANDLE 200
#define LE_PEER 0x11
#define LE_HANDLE 201

// Dual mode, with eSCO, sniff mode, encryption, simple pairing and a second page of features.
#define LMP_FEATURES 0xbf, 0xfe, 0x0f, 0xfe, 0xd8, 0x1f, 0x0b, 0x87

// Encryption, requests for parameters, and isochronous channels.
#define LE_FEATURES 0x0f, 0, 0, 0xf0, 0, 0, 0, 0

// A connection's interval, latency and supervision timeout.
#define LE_PARAMETERS LE16(24), LE16(0), LE16(400)

enum { BT_COMMAND = 1, BT_ACL = 2, BT_EVENT = 4 };
enum { LE_CENTRAL, LE_PERIPHERAL };

enum {
	EVENT_CONNECTED = 0x03,
	EVENT_CONNECTION_REQUEST = 0x04,
	EVENT_DISCONNECTED = 0x05,
	EVENT_REMOTE_NAME = 0x07,
	EVENT_REMOTE_FEATURES = 0x0b,
	EVENT_COMMAND_COMPLETE = 0x0e,
	EVENT_COMMAND_STATUS = 0x0f,
	EVENT_PACKETS_COMPLETED = 0x13,
	EVENT_REMOTE_EXTENDED_FEATURES = 0x23,
	EVENT_LE = 0x3e,
};

enum {
	COMMAND_CONNECT = 0x0405,
	COMMAND_DISCONNECT = 0x0406,
	COMMAND_ACCEPT = 0x0409,
	COMMAND_REMOTE_NAME = 0x0419,
	COMMAND_REMOTE_FEATURES = 0x041b,
	COMMAND_REMOTE_EXTENDED_FEATURES = 0x041c,
	COMMAND_LE_CONNECT = 0x200d,
	COMMAND_LE_REMOTE_FEATURES = 0x2016,
};

// The commands that end later, in an event of their own. Programs send those that we do not.
static const uint16_t slow_commands[] = {
	0x0401, 0x0405, 0x0406, 0x0407, 0x0409, 0x040a, 0x040f, 0x0411, 0x0413, 0x0415, 0x0419, 0x041b,
	0x041c, 0x041d, 0x041f, 0x0428, 0x0429, 0x042a, 0x043d, 0x043e, 0x0803, 0x0804, 0x080b, 0x200d,
	0x2013, 0x2016, 0x2019, 0x2032, 0x2043, 0x2044, 0x2064, 0x2066, 0x2068, 0x206a, 0x206b,
};

// What a command returns after its status. The kernel rejects a reply that is too short.
static const struct command_result {
	uint16_t opcode;
	uint8_t size;
	// So many bytes of the command, a handle or an address, come first.
	uint8_t echoed;
	uint8_t start[24];
} command_results[] = {
	{0x0408, 6, 6, {0}}, // cancel a connection
	{0x040b, 6, 6, {0}}, // link key, and its refusal
	{0x040c, 6, 6, {0}},
	{0x040d, 6, 6, {0}}, // PIN, and its refusal
	{0x040e, 6, 6, {0}},
	{0x041a, 6, 6, {0}}, // cancel the request for a name
	{0x042b, 6, 6, {0}}, // replies while pairing
	{0x042c, 6, 6, {0}},
	{0x042d, 6, 6, {0}},
	{0x042e, 6, 6, {0}},
	{0x042f, 6, 6, {0}},
	{0x0434, 6, 6, {0}},
	{0x080d, 2, 2, {0}}, // write the link policy
	{0x0c14, 248, 0, "syz"}, // name
	{0x0c23, 3, 0, {0}}, // class of device
	{0x0c25, 2, 0, {LE16(0x60)}}, // voice setting
	{0x0c2d, 3, 2, {0}}, // transmit power
	{0x0c38, 1, 0, {2}}, // number of access codes
	{0x0c39, 4, 0, {1, 0x33, 0x8b, 0x9e}}, // access codes
	{0x0c57, 32, 0, {0}}, // out-of-band data
	{0x0c58, 1, 0, {0}}, // power of inquiry responses
	{0x0c7c, 2, 2, {0}}, // write the payload timeout
	{0x1001, 8, 0, {11, 0, 0, 11, LE16(0xffff)}}, // version
	{0x1002, 64, 0, {[9] = 0x0c, [20] = 0x10}}, // optional commands: voice setting, size of the key
	{0x1003, 8, 0, {LMP_FEATURES}},
	{0x1004, 10, 1, {1}}, // a page of features, of which 1 is the last
	{0x1005, 7, 0, {LE16(1021), 96, LE16(8), LE16(8)}}, // buffers
	{0x1009, 6, 0, {BT_ADDRESS(0xaa)}},
	{0x1405, 3, 2, {0}}, // RSSI
	{0x1407, 8, 0, {0}}, // clock
	{0x1408, 3, 2, {16}}, // size of the encryption key
	{0x2002, 3, 0, {LE16(251), 8}}, // LE buffers
	{0x2003, 8, 0, {LE_FEATURES}},
	{0x2007, 1, 0, {0}}, // advertising power
	{0x200f, 1, 0, {8}}, // size of the accept list
	{0x201a, 2, 2, {0}}, // long-term key, and its refusal
	{0x201b, 2, 2, {0}},
	{0x201c, 8, 0, {0xff, 0xff, 0xff, 0xff, 0xff, 0x03}}, // LE states
	{0x2020, 2, 2, {0}}, // connection parameters, and their refusal
	{0x2021, 2, 2, {0}},
	{0x206e, 2, 2, {0}}, // isochronous data path
};

static void send_event(uint8_t code, const uint8_t *parameters, uint8_t size)
{
	uint8_t packet[3 + UINT8_MAX] = {BT_EVENT, code, size};
	memcpy(packet + 3, parameters, size);
	(void)!write(VHCI_FD, packet, 3 + size);
}

#define SEND_EVENT(code, ...) \
	send_event(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

// Peers that a program calls, or makes up, get the handles after the two known ones.
static uint16_t handle_for(const uint8_t *address, uint8_t known_peer, uint16_t known_handle)
{
	static uint8_t others;
	const uint8_t known[] = {BT_ADDRESS(known_peer)};
	return memcmp(address, known, sizeof(known)) == 0 ? known_handle : LE_HANDLE + 1 + others++;
}

static void connect_classic(const uint8_t *address)
{
	uint16_t handle = handle_for(address, CLASSIC_PEER, CLASSIC_HANDLE);
	SEND_EVENT(EVENT_CONNECTED, 0, LE16(handle), BT_ADDRESS_AT(address), 1, 0);
}

static void connect_le(uint8_t role, uint8_t address_type, const uint8_t *address)
{
	uint16_t handle = handle_for(address, LE_PEER, LE_HANDLE);
	SEND_EVENT(EVENT_LE, 1, 0, LE16(handle), role, address_type, BT_ADDRESS_AT(address), LE_PARAMETERS, 0);
}

static void finish_slow_command(uint16_t opcode, const uint8_t *given)
{
	switch (opcode) {
	case COMMAND_CONNECT:
	case COMMAND_ACCEPT:
		connect_classic(given);
		break;
	case COMMAND_DISCONNECT:
		SEND_EVENT(EVENT_DISCONNECTED, 0, given[0], given[1], 0x16);
		break;
	case COMMAND_REMOTE_NAME:
		send_event(EVENT_REMOTE_NAME, (const uint8_t[UINT8_MAX]){0, BT_ADDRESS_AT(given), 'p'}, UINT8_MAX);
		break;
	case COMMAND_REMOTE_FEATURES:
		SEND_EVENT(EVENT_REMOTE_FEATURES, 0, given[0], given[1], LMP_FEATURES);
		break;
	case COMMAND_REMOTE_EXTENDED_FEATURES:
		// The peer's host does no simple pairing, so its channels need no encryption.
		SEND_EVENT(EVENT_REMOTE_EXTENDED_FEATURES, 0, given[0], given[1], given[2], 1, 0, 0, 0, 0, 0, 0, 0, 0);
		break;
	case COMMAND_LE_CONNECT:
		connect_le(LE_CENTRAL, given[5], given + 6);
		break;
	case COMMAND_LE_REMOTE_FEATURES:
		SEND_EVENT(EVENT_LE, 4, 0, given[0], given[1], LE_FEATURES);
		break;
	}
}

static void answer_command(uint16_t opcode, const uint8_t *given)
{
	for (size_t i = 0; i < COUNT(slow_commands); i++) {
		if (slow_commands[i] == opcode) {
			SEND_EVENT(EVENT_COMMAND_STATUS, 0, 1, LE16(opcode));
			finish_slow_command(opcode, given);
			return;
		}
	}
	uint8_t reply[UINT8_MAX] = {1, LE16(opcode), 0};
	uint8_t size = 4;
	for (size_t i = 0; i < COUNT(command_results); i++) {
		const struct command_result *result = &command_results[i];
		if (result->opcode == opcode) {
			memcpy(reply + size, given, result->echoed);
			memcpy(reply + size + result->echoed, result->start, sizeof(result->start));
			size += result->size;
		}
	}
	send_event(EVENT_COMMAND_COMPLETE, reply, size);
}

// The kernel opens no channel until the peer has said what it supports. All else is the program's.
static void answer_information_request(uint16_t handle, const uint8_t *frame)
{
	enum { SIGNALLING = 1, REQUEST = 10, RESPONSE = 11, FEATURES = 2, FIRST_FRAGMENT = 0x2000 };
	if (frame[2] != SIGNALLING || frame[3] != 0 || frame[4] != REQUEST)
		return;
	uint8_t identifier = frame[5], topic = frame[8];
	// Retransmission, streaming, checksums and fixed channels; of those, the first two and SMP.
	uint8_t mask = topic == FEATURES ? 0xb8 : 0x86, size = topic == FEATURES ? 4 : 8;
	uint8_t packet[25] = {BT_ACL, LE16(handle | FIRST_FRAGMENT), LE16(12 + size), LE16(8 + size),
			      LE16(SIGNALLING), RESPONSE, identifier, LE16(4 + size), LE16(topic), LE16(0), mask};
	(void)!write(VHCI_FD, packet, 17 + size);
}

void controller_answer(const uint8_t *packet, size_t size)
{
	// A program's own commands may be shorter than their opcode requires.
	uint8_t start[32] = {0};
	memcpy(start, packet, size < sizeof(start) ? size : sizeof(start));
	uint16_t head = start[1] | start[2] << 8;
	if (start[0] == BT_COMMAND) {
		answer_command(head, start + 4);
	} else if (start[0] == BT_ACL) {
		uint16_t handle = head & 0xfff;
		SEND_EVENT(EVENT_PACKETS_COMPLETED, 1, LE16(handle), LE16(1));
		answer_information_request(handle, start + 5);
	}
}

void controller_connect_peers(void)
{
	SEND_EVENT(EVENT_CONNECTION_REQUEST, BT_ADDRESS(CLASSIC_PEER), 0, 0, 0, 1);
	connect_le(LE_PERIPHERAL, 0, (const uint8_t[]){BT_ADDRESS(LE_PEER)});
}
