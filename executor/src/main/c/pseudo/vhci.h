// Packets from the virtual Bluetooth controller to the kernel.
#pragma once

long syz_emit_vhci(long packet, long size);
