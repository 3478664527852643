#include "environment/bluetooth.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "environment/hci_controller.h"
#include "pseudo/sockets.h"
#include "runtime/idle.h"
#include "runtime/system.h"

// The kernel exports no header with these.
#define BLUETOOTH_PROTOCOL_HCI 1
#define VHCI_VENDOR_PACKET 0xff
#define MANAGEMENT_CHANNEL 3
#define MANAGEMENT_NO_INDEX 0xffff
enum { MANAGEMENT_COMPLETE = 1, MANAGEMENT_STATUS = 2, MANAGEMENT_INDEX_ADDED = 4 };
enum { SET_POWERED = 5, SET_CONNECTABLE = 7, SET_BONDABLE = 9, SET_LE = 0xd, SET_SECURE_CONNECTIONS = 0x2d };

struct management_packet {
	uint16_t code, index, size;
	uint8_t value;
} __attribute__((packed));

#define MANAGEMENT_LIMIT_SECONDS 10
#define CONTROLLER_STACK_SIZE (64 << 10)

const char *bluetooth_check(void)
{
	return access("/dev/vhci", F_OK) == 0 ? NULL : "the kernel lacks CONFIG_BT_HCIVHCI";
}

static void *serve_controller(void *unused)
{
	uint8_t packet[64];
	for (ssize_t size; (size = read(VHCI_FD, packet, sizeof(packet))) > 0;)
		controller_answer(packet, size);
	return unused;
}

static bool start_controller_thread(void)
{
	// The program's signals are for the program's threads.
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_t thread;
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, CONTROLLER_STACK_SIZE);
	bool started = pthread_create(&thread, &attributes, serve_controller, NULL) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

// Returns the controller's index, or -1.
static int register_controller(void)
{
	uint8_t packet[4] = {VHCI_VENDOR_PACKET, 0};
	if (!reserve_fd(open("/dev/vhci", O_RDWR), VHCI_FD) || write(VHCI_FD, packet, 2) != 2 ||
	    read(VHCI_FD, packet, sizeof(packet)) != sizeof(packet) || packet[0] != VHCI_VENDOR_PACKET)
		return -1;
	return packet[2] | packet[3] << 8;
}

static int open_management(void)
{
	const uint16_t address[] = {AF_BLUETOOTH, MANAGEMENT_NO_INDEX, MANAGEMENT_CHANNEL};
	const struct timeval limit = {.tv_sec = MANAGEMENT_LIMIT_SECONDS};
	int fd = syz_init_net_socket(AF_BLUETOOTH, SOCK_RAW, BLUETOOTH_PROTOCOL_HCI);
	if (fd < 0 || (bind(fd, (const void *)address, sizeof(address)) == 0 &&
		       setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit)) == 0))
		return fd;
	close(fd);
	return -1;
}

// Waits for one of two events about the controller.
static bool await_management(int fd, uint16_t index, uint16_t event, uint16_t other_event)
{
	struct management_packet packet;
	while (recv(fd, &packet, sizeof(packet), 0) > 0) {
		if (packet.index == index && (packet.code == event || packet.code == other_event))
			return true;
	}
	return false;
}

// As a Bluetooth daemon does it. Powered on in another way, a controller would have no SMP.
static bool power_on(int fd, uint16_t index)
{
	static const uint16_t settings[] = {SET_LE, SET_SECURE_CONNECTIONS, SET_CONNECTABLE, SET_BONDABLE,
					    SET_POWERED};
	if (!await_management(fd, index, MANAGEMENT_INDEX_ADDED, MANAGEMENT_INDEX_ADDED))
		return false;
	for (size_t i = 0; i < COUNT(settings); i++) {
		struct management_packet command = {settings[i], index, sizeof(command.value), true};
		if (send(fd, &command, sizeof(command), 0) < 0 ||
		    !await_management(fd, index, MANAGEMENT_COMPLETE, MANAGEMENT_STATUS))
			return false;
	}
	return true;
}

void bluetooth_provide(void)
{
	int management = open_management();
	if (management < 0)
		return;
	int index = register_controller();
	bool powered = index >= 0 && start_controller_thread() && power_on(management, index);
	close(management);
	if (powered) {
		controller_connect_peers();
		await_idle();
	}
}
