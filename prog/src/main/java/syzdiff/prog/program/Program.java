package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import syzdiff.prog.types.Syscall;

/**
 * A sequence of calls, linked by variables.
 *
 * <p>The constructor takes any numbering: a use refers to the latest definition of that number in
 * an earlier call, and becomes the resource's default value if there is none. It drops definitions
 * that nothing uses, and numbers the rest from 0 in order (a call's result before its arguments).
 * So calls can be cut, copied and joined freely, and equal programs have equal variables.
 */
public record Program(List<Call> calls) {
  public static final int MAX_CALLS = 40;
  public static final Program EMPTY = new Program(List.of());

  public Program {
    calls = Variables.renumber(calls);
  }

  public int size() {
    return calls.size();
  }

  public boolean isEmpty() {
    return calls.isEmpty();
  }

  public Call call(int index) {
    return calls.get(index);
  }

  public List<Syscall> syscalls() {
    return calls.stream().map(Call::syscall).toList();
  }

  public Program withoutCall(int index) {
    return retainIndices(i -> i != index);
  }

  /** Replaces a call with one that uses this program's variable numbers. */
  public Program withCall(int index, Call call) {
    List<Call> changed = new ArrayList<>(calls);
    changed.set(index, call);
    return new Program(changed);
  }

  /** This program, then the other. The result may be longer than {@link #MAX_CALLS}. */
  public Program concat(Program other) {
    List<Call> joined = new ArrayList<>(calls);
    joined.addAll(other.calls);
    return new Program(joined);
  }

  public Program retainCalls(Predicate<Syscall> keep) {
    return retainIndices(i -> keep.test(calls.get(i).syscall()));
  }

  public Program retainIndices(IntPredicate keep) {
    List<Call> kept = IntStream.range(0, size()).filter(keep).mapToObj(calls::get).toList();
    return kept.size() == size() ? this : new Program(kept);
  }
}
