/**
 * What one run leaves for the next: the corpus, with an index of what each program covers. Start at
 * {@link CorpusMemory}.
 */
@NullMarked
package syzdiff.app.memory;

import org.jspecify.annotations.NullMarked;
