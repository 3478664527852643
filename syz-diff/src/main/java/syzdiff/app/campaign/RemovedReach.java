package syzdiff.app.campaign;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.patchfocus.focus.RemovedCode;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.prog.program.Program;

/** What ran on base of the lines that the patch removes or changes. */
final class RemovedReach {
  private final RemovedCode code;
  private final Witnesses witnesses;

  RemovedReach(RemovedCode code) {
    this.code = code;
    this.witnesses = new Witnesses(code.evidencePoints());
  }

  /** Whether base must be traced at all. */
  boolean hasPoints() {
    return !code.evidencePoints().isEmpty();
  }

  /** Notes a run on base. Returns the first call that took the branch of a removed check. */
  OptionalInt observe(Program program, Result result) {
    OptionalInt taken = OptionalInt.empty();
    for (int call = 0; call < result.calls().size(); call++) {
      if (takesRemovedCheck(program, result.calls().get(call)) && taken.isEmpty()) {
        taken = OptionalInt.of(call);
      }
    }
    return takesRemovedCheck(program, result.background()) && taken.isEmpty()
        ? OptionalInt.of(program.size() - 1)
        : taken;
  }

  private boolean takesRemovedCheck(Program program, CallResult call) {
    LongSet hit = new LongOpenHashSet(code.withInferred(call.watched()));
    witnesses.add(program, hit);
    return hit.longStream().anyMatch(code.requiredPoints()::contains);
  }

  /** The texts of the programs that the lines name join {@code texts}. */
  List<RemovedLine> lines(Map<String, String> texts) {
    return code.coverage(witnesses.ids(texts));
  }
}
