/**
 * Sockets of the protocols that lead to the change, with their options and ioctls. Start at {@link
 * Sockets}.
 */
@NullMarked
package syzdiff.describe.sockets;

import org.jspecify.annotations.NullMarked;
