/**
 * Device nodes, and the anonymous files that their ioctls or system calls return. Start at {@link
 * Devices}.
 */
@NullMarked
package syzdiff.describe.devices;

import org.jspecify.annotations.NullMarked;
