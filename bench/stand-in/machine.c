// Stands in for QEMU: takes its command line, agrees to every control command, and connects the
// agent's port to guest.c.

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "guest.h"

enum { CONTROL, AGENT };

static struct pollfd sockets[] = {{.fd = -1, .events = POLLIN}, {.fd = -1, .events = POLLIN}};

static const char *after(const char *text, const char *mark)
{
	const char *found = strstr(text, mark);
	return found ? found + strlen(mark) : NULL;
}

static void disconnect(int which)
{
	close(sockets[which].fd);
	sockets[which].fd = -1;
}

// The path, if there is one, ends with its string or at a quotation mark.
static void connect_to(int which, const char *path)
{
	if (!path)
		return;
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	snprintf(address.sun_path, sizeof(address.sun_path), "%.*s", (int)strcspn(path, "\""), path);
	disconnect(which);
	sockets[which].fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (connect(sockets[which].fd, (struct sockaddr *)&address, sizeof(address)) != 0) {
		perror(address.sun_path);
		exit(1);
	}
	if (which == AGENT)
		guest_reset();
}

// The host sends one short command at a time, and waits for its answer.
static bool obey(void)
{
	char command[4096] = "";
	if (read(sockets[CONTROL].fd, command, sizeof(command) - 1) <= 0)
		return false;
	connect_to(AGENT, after(command, "\"path\":\""));
	// The command's id is the only one that is a number.
	const char *id = command;
	while ((id = after(id, "\"id\":")) && *id == '"')
		;
	return id && dprintf(sockets[CONTROL].fd, "{\"id\":%d,\"return\":{\"status\":\"running\"}}\n", atoi(id)) > 0;
}

int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++) {
		connect_to(CONTROL, after(arguments[i], "id=qmp,path="));
		connect_to(AGENT, after(arguments[i], "id=agent,path="));
	}
	while (sockets[CONTROL].fd >= 0 && poll(sockets, 2, -1) > 0) {
		if (sockets[AGENT].revents && !guest_serve(sockets[AGENT].fd))
			disconnect(AGENT);
		if (sockets[CONTROL].revents && !obey())
			disconnect(CONTROL);
	}
	return 0;
}
