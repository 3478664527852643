/**
 * Local QEMU VMs, which go back to a saved state in place of rebooting. Start at {@link
 * QemuBackend}; {@link QemuCommand} has the options and the reasons for them.
 */
@NullMarked
package syzdiff.kernel.vm.qemu;

import org.jspecify.annotations.NullMarked;
