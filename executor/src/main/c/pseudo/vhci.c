#include "pseudo/vhci.h"

#include <unistd.h>

#include "runtime/idle.h"
#include "runtime/system.h"

long syz_emit_vhci(long packet, long size)
{
	long written = write(VHCI_FD, (const void *)packet, size);
	if (written >= 0)
		await_idle();
	return written;
}
