/**
 * Changes programs a little. Start at {@link syzdiff.prog.mutation.Mutator}; {@link
 * syzdiff.prog.mutation.Collider} makes calls overlap, to provoke races.
 */
@NullMarked
package syzdiff.prog.mutation;

import org.jspecify.annotations.NullMarked;
