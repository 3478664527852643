package syzdiff.selftests.seeds;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.record.RecordedCall;

/** Makes programs of the enabled calls from recorded ones. What fits no description is left out. */
@Internal
public final class RecordedPrograms {
  /** Each that brings new coverage costs some dozens of runs. */
  private static final int MAX_PROGRAMS = 12;

  private static final Set<String> TIMEKEEPING =
      Set.of("clock_gettime", "gettimeofday", "nanosleep", "clock_nanosleep");
  private static final long MAP_ANONYMOUS = 0x20;

  private RecordedPrograms() {}

  /** All the calls as one program. */
  public static Program whole(List<RecordedCall> recorded, Collection<Syscall> enabled) {
    return ProgramCutter.placed(fitted(recorded, enabled).limit(Program.MAX_CALLS).toList());
  }

  /**
   * A few short programs that differ in their calls.
   *
   * @param near the names of the calls that lead to the change; programs with them come first
   */
  public static List<Program> best(
      List<RecordedCall> recorded, Collection<Syscall> enabled, Set<String> near) {
    Map<List<Syscall>, Program> distinct = new LinkedHashMap<>();
    List<RecordedCall> wanted =
        recorded.stream().filter(call -> near.contains(call.name()) || !isRoutine(call)).toList();
    for (Program program : ProgramCutter.cut(fitted(wanted, enabled).toList())) {
      distinct.putIfAbsent(program.syscalls(), program);
    }
    Comparator<Program> promise =
        Comparator.<Program, Boolean>comparing(
                program -> program.syscalls().stream().anyMatch(c -> near.contains(c.callName())))
            .thenComparingInt(program -> Set.copyOf(program.syscalls()).size());
    return distinct.values().stream().sorted(promise.reversed()).limit(MAX_PROGRAMS).toList();
  }

  /** Any test keeps time and allocates memory, whatever it is about. */
  private static boolean isRoutine(RecordedCall call) {
    return TIMEKEEPING.contains(call.name())
        || (call.name().equals("mmap") && (call.arg(3) & MAP_ANONYMOUS) != 0);
  }

  private static Stream<Call> fitted(List<RecordedCall> recorded, Collection<Syscall> enabled) {
    CallFitter fitter = new CallFitter(enabled);
    return recorded.stream().flatMap(call -> fitter.fit(call).stream());
  }
}
