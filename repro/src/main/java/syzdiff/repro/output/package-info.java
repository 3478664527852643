/**
 * Cuts what calls wrote to memory, and netlink replies, into named fields that can be compared.
 * Start at {@link ReturnedData}.
 */
@NullMarked
package syzdiff.repro.output;

import org.jspecify.annotations.NullMarked;
