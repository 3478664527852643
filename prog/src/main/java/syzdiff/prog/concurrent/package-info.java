/** Work on other threads. */
@NullMarked
package syzdiff.prog.concurrent;

import org.jspecify.annotations.NullMarked;
