// A virtual Bluetooth controller that is up and has two connections.
#pragma once

// NULL, or what the kernel lacks.
const char *bluetooth_check(void);

// Leaves the controller at VHCI_FD, and a thread that answers for it. Both last as long as the
// process. Bluetooth is in the initial network namespace, so it needs the sandbox none.
void bluetooth_provide(void);
