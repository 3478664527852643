/**
 * What every experiment needs: the two kernels, what is known of the patch, and a reserved VM to
 * try things on. Start at {@link Lab}.
 */
@NullMarked
package syzdiff.repro.lab;

import org.jspecify.annotations.NullMarked;
