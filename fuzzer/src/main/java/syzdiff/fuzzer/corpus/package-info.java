/** The programs worth keeping, and the signal that they stand for. Start at {@link Corpus}. */
@NullMarked
package syzdiff.fuzzer.corpus;

import org.jspecify.annotations.NullMarked;
