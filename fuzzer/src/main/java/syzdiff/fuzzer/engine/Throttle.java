package syzdiff.fuzzer.engine;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/**
 * Holds back programs that are likely to repeat a known crash. A crash costs as much as a few
 * hundred programs, so one easy bug would otherwise take nearly all the time.
 */
final class Throttle {
  /** The crash rate that a call is slowed down to. */
  private static final double TOLERATED_RATE = 1.0 / 1500;

  /** Even the worst call runs sometimes: it may be the only way to the patch. */
  private static final double MIN_ADMISSION = 0.02;

  @GuardedBy("this")
  private final Multiset<Syscall> runs = HashMultiset.create();

  @GuardedBy("this")
  private final Multiset<Syscall> present = HashMultiset.create();

  @GuardedBy("this")
  private final Multiset<Syscall> blamed = HashMultiset.create();

  @GuardedBy("this")
  private final Set<List<Arg>> workingDevices = new HashSet<>();

  @GuardedBy("this")
  private long programs;

  @GuardedBy("this")
  private final Dice dice;

  Throttle(Dice dice) {
    this.dice = dice;
  }

  synchronized void ran(Program program) {
    programs++;
    runs.addAll(callsOf(program));
  }

  /** Blames the call of the program that has been in crashes most often, for its number of runs. */
  synchronized void crashed(Program program) {
    Set<Syscall> calls = callsOf(program);
    present.addAll(calls);
    Syscall culprit = null;
    double worst = 0;
    for (Syscall call : calls) {
      double rate = (double) present.count(call) * present.count(call) / (runs.count(call) + 10);
      if (rate >= worst) {
        worst = rate;
        culprit = call;
      }
    }
    if (culprit != null) {
      blamed.add(culprit);
    }
  }

  synchronized boolean admits(Program program) {
    int crashes = 0;
    for (Syscall call : callsOf(program)) {
      crashes = Math.max(crashes, blamed.count(call));
    }
    if (crashes == 0) {
      return true;
    }
    double allowance = programs * TOLERATED_RATE / crashes;
    return dice.chance(Math.clamp(allowance * allowance, MIN_ADMISSION, 1));
  }

  /** Other devices may crash a driver, and must not keep the fuzzer from one that works. */
  synchronized void trust(Program probe) {
    workingDevices.add(probe.call(0).args());
  }

  @GuardedBy("this")
  private Set<Syscall> callsOf(Program program) {
    boolean trusted =
        DeviceCalls.startsWithProbe(program) && workingDevices.contains(program.call(0).args());
    return program.calls().stream()
        .skip(trusted ? DeviceCalls.PROBE + 1 : 0)
        .map(Call::syscall)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }
}
