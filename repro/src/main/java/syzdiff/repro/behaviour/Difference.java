package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.finding.ChangeTitles;
import syzdiff.repro.lab.PatchFacts;

/**
 * One call that got different answers.
 *
 * @param call its position in the program
 * @param functions the changed ones that it ran, or else that the nearest call before it ran
 */
record Difference(int call, String callName, Answer patched, Answer base, List<String> functions) {

  Difference through(List<String> value) {
    return new Difference(call, callName, patched, base, value);
  }

  /**
   * The same, with the functions of a run on the patched kernel that has its watched points.
   *
   * @param mayCause which calls to look at
   */
  Difference locatedIn(Result run, PatchFacts patch, IntPredicate mayCause) {
    List<String> found = List.of();
    for (int index = call; index >= 0 && found.isEmpty(); index--) {
      if (mayCause.test(index)) {
        found = patch.reachOf().apply(run.calls().get(index)).functions();
      }
    }
    return through(found);
  }

  boolean newlyAccepted() {
    return base.refuses() && patched.state() == CallResult.State.FINISHED && patched.errno() == 0;
  }

  /** The pair of endings, which is the same for every call that fails through one changed line. */
  record Endings(
      CallResult.State patchedState, int patchedErrno, CallResult.State baseState, int baseErrno) {}

  private String pair() {
    return patched.ending().equals(base.ending())
        ? "another return value"
        : patched.ending() + " where base gives " + base.ending();
  }

  /** Whether it is the same call, with the same pair of endings. */
  boolean isLike(Difference other) {
    return callName.equals(other.callName) && endings().equals(other.endings());
  }

  /** Both are success if only the values differ. */
  Endings endings() {
    return new Endings(patched.state(), patched.errno(), base.state(), base.errno());
  }

  /** The title of its group: the call without its variant, the pair, and the functions. */
  String title() {
    return ChangeTitles.of("behaviour change", callName, pair(), functions);
  }

  /**
   * The differences between two runs of a program, in order, among the calls that can be compared.
   */
  static List<Difference> between(Program program, Result patched, Result base) {
    List<Difference> differences = new ArrayList<>();
    if (patched.calls().size() != program.size() || base.calls().size() != program.size()) {
      return differences;
    }
    // A program that was cut short by the clock stops wherever it happens to be.
    boolean timedOut =
        patched.outcome() == Result.Outcome.TIMED_OUT || base.outcome() == Result.Outcome.TIMED_OUT;
    for (int index = 0, end = comparableCalls(program); index < end; index++) {
      Syscall call = program.call(index).syscall();
      Answer ours = Answer.of(call, patched.calls().get(index));
      Answer theirs = Answer.of(call, base.calls().get(index));
      if (ours.equals(theirs) || call.attributes().has(CallAttributes.Flag.IGNORE_RETURN)) {
        continue;
      }
      boolean notRun =
          ours.state() == CallResult.State.NOT_RUN || theirs.state() == CallResult.State.NOT_RUN;
      boolean valueOnly = ours.ending().equals(theirs.ending());
      if (!(timedOut && notRun) && !(valueOnly && readsKernelState(program))) {
        differences.add(new Difference(index, call.callName(), ours, theirs, List.of()));
      }
    }
    return differences;
  }

  /**
   * How many calls come before the first that makes the rest unpredictable: an injected fault hits
   * different code in each kernel, and a call that is not waited for races with the next.
   */
  static int comparableCalls(Program program) {
    int count = 0;
    while (count < program.size()
        && program.call(count).properties().equals(CallProperties.NONE)
        && !program.call(count).syscall().attributes().has(CallAttributes.Flag.BREAKS_RETURNS)) {
      count++;
    }
    return count;
  }

  /** Such files hold counters, addresses and the build's date, so their lengths differ anyway. */
  private static boolean readsKernelState(Program program) {
    String text = ProgramText.format(program);
    return Stream.of("proc", "/sys", "kmsg", "perf_event").anyMatch(text::contains);
  }
}
