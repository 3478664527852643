package syzdiff.fuzzer.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerArray;
import syzdiff.executor.request.Result;
import syzdiff.prog.generation.CallChooser;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * Passes over calls that should make a resource but keep failing on this kernel, since every call
 * that uses the resource is then wasted too. Thread-safe.
 */
final class WorkingCreators {
  private static final int MAX_DRAWS = 4;

  private final AtomicIntegerArray tries;
  private final AtomicIntegerArray successes;

  WorkingCreators(Target target) {
    tries = new AtomicIntegerArray(target.syscalls().size());
    successes = new AtomicIntegerArray(target.syscalls().size());
  }

  void observe(Program program, Result result) {
    for (int call = 0; call < result.calls().size(); call++) {
      int id = program.call(call).syscall().id();
      tries.incrementAndGet(id);
      if (result.calls().get(call).succeeded()) {
        successes.incrementAndGet(id);
      }
    }
  }

  /** The same chooser, but it draws again when it has drawn a creator that is likely to fail. */
  CallChooser filter(CallChooser chooser) {
    return new CallChooser() {
      @Override
      public Syscall next(Dice dice, List<Syscall> context) {
        return chooser.next(dice, context);
      }

      @Override
      public Syscall among(Dice dice, List<Syscall> candidates) {
        List<Syscall> left = candidates;
        Syscall call = chooser.among(dice, left);
        for (int draw = 1;
            draw < MAX_DRAWS && left.size() > 1 && !dice.chance(acceptance(call));
            draw++) {
          left = new ArrayList<>(left);
          left.remove(call);
          call = chooser.among(dice, left);
        }
        return call;
      }

      @Override
      public boolean enabled(Syscall call) {
        return chooser.enabled(call);
      }
    };
  }

  /** A call that works a third of the time, or has hardly been tried, is always accepted. */
  private double acceptance(Syscall call) {
    return call.outputs().isEmpty()
        ? 1
        : 3.0 * (successes.get(call.id()) + 1) / (tries.get(call.id()) + 1);
  }
}
