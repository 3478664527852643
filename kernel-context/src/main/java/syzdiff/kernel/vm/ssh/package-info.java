/**
 * Guests that are reached over ssh: {@link Ssh} copies the agent in and starts it, and {@link
 * IsolatedBackend} drives machines that already run the kernel.
 */
@NullMarked
package syzdiff.kernel.vm.ssh;

import org.jspecify.annotations.NullMarked;
