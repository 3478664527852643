/** The corpus.db file format, in {@link syzdiff.prog.corpusdb.CorpusDb}. It holds program texts. */
@NullMarked
package syzdiff.prog.corpusdb;

import org.jspecify.annotations.NullMarked;
