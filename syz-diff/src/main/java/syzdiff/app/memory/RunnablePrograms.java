package syzdiff.app.memory;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.fuzzer.engine.Candidate;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * The programs of a corpus that a kernel can run.
 *
 * @param candidates with their disabled calls cut out
 * @param cut the original texts of the programs that had disabled calls
 * @param broken how many do not parse, are too long, or have a fault or a preemption, which is
 *     stale
 */
public record RunnablePrograms(List<Candidate> candidates, List<String> cut, int broken) {
  /** The corpus versions from which programs count as smashed, and as minimised too. */
  private static final long SMASHED_VERSION = 3;

  private static final long MINIMIZED_VERSION = 4;

  public static RunnablePrograms of(
      Target target, Set<Syscall> enabled, List<String> texts, long corpusVersion) {
    List<Candidate> candidates = new ArrayList<>();
    List<String> cut = new ArrayList<>();
    int broken = 0;
    for (String text : texts) {
      Optional<Program> whole = parse(target, text);
      if (whole.isEmpty()) {
        broken++;
        continue;
      }
      Program program = whole.get().retainCalls(enabled::contains);
      boolean intact = program.size() == whole.get().size();
      if (!intact) {
        cut.add(text);
      }
      if (!program.isEmpty()) {
        candidates.add(
            new Candidate(
                program,
                intact && corpusVersion >= MINIMIZED_VERSION,
                corpusVersion >= SMASHED_VERSION));
      }
    }
    return new RunnablePrograms(candidates, cut, broken);
  }

  public List<Program> programs() {
    return candidates.stream().map(Candidate::program).toList();
  }

  /** Whether a corpus may hold this program. */
  public static boolean isStorable(Program program) {
    return program.size() <= Program.MAX_CALLS
        && program.calls().stream()
            .allMatch(
                call -> call.properties().failNth() == 0 && call.properties().preemption() == null);
  }

  private static Optional<Program> parse(Target target, String text) {
    try {
      return Optional.of(ProgramText.parse(target, text, Strictness.LENIENT))
          .filter(RunnablePrograms::isStorable);
    } catch (ProgramSyntaxException e) {
      return Optional.empty();
    }
  }
}
