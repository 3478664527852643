/**
 * Learns which messages a netlink handler accepts, and writes them as syzlang. {@link
 * HandlerReading} follows the handler's source to a tree of attributes and the conditions under
 * which it refuses them. {@link MessageTypes} finds forms that meet none of those conditions.
 */
@NullMarked
package syzdiff.describe.netlink.message;

import org.jspecify.annotations.NullMarked;
