package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.longs.LongSet;
import syzdiff.fuzzer.corpus.Input;

/** What a fuzzer tells its owner. Called from the fuzzer's own threads. */
public interface FuzzerListener {
  /** From now on, results must report these coverage points. */
  void watch(LongSet points);

  /** A program joined the corpus. */
  void admitted(Input input, long[] coverage);
}
