/**
 * Describes the netlink interfaces that lead to the changed code, with seeds that set its objects
 * up and use them. Start at {@link NetlinkFamily}. The envelopes of the messages are resource
 * files.
 */
@NullMarked
package syzdiff.describe.netlink;

import org.jspecify.annotations.NullMarked;
