package syzdiff.app.campaign;

import it.unimi.dsi.fastutil.longs.Long2IntMap;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.app.memory.CorpusMemory;
import syzdiff.app.memory.RunnablePrograms;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.corpus.Input;
import syzdiff.kernel.cache.Caches;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.text.ProgramText;

/** Joins the fuzzer's corpus to the {@link CorpusMemory}, by way of the kernel's function names. */
final class Learning {
  private final CorpusMemory memory;
  private final PatchFocus focus;
  private final CorpusMemory.Recalled recalled;

  Learning(Plan plan, String baseSha256, PatchFocus focus, Aim aim) {
    this.focus = focus;
    this.memory =
        new CorpusMemory(
            List.of(
                Caches.root().resolve("corpus").resolve(baseSha256),
                CorpusMemory.folderIn(plan.workdir())));
    Map<String, Integer> distances = new HashMap<>();
    for (Long2IntMap.Entry point : aim.distances().long2IntEntrySet()) {
      focus
          .binary()
          .functionAt(point.getLongKey())
          .ifPresent(name -> distances.merge(name, point.getIntValue(), Math::min));
    }
    // A cold run still loads the memory, so that saving it loses nothing of other runs.
    this.recalled =
        plan.options().cold()
            ? new CorpusMemory.Recalled(List.of(), List.of())
            : memory.recall(distances);
  }

  CorpusMemory.Recalled recalled() {
    return recalled;
  }

  void remember(Input input, long[] coverage) {
    if (RunnablePrograms.isStorable(input.program())) {
      memory.remember(ProgramText.format(input.program()), functionsAt(coverage));
    }
  }

  /** Neighbouring points are mostly in one function, which is looked up once. */
  private Stream<String> functionsAt(long[] coverage) {
    Stream.Builder<String> names = Stream.builder();
    Symbol function = null;
    for (long point : coverage) {
      if (function == null || !function.contains(point)) {
        function = focus.binary().symbols().functionAt(point);
        if (function != null) {
          names.add(function.sourceName());
        }
      }
    }
    return names.build();
  }

  void forget(String text) {
    memory.forget(text);
  }

  void save(boolean last) throws IOException {
    if (last || memory.worthSaving()) {
      memory.save();
    }
  }
}
