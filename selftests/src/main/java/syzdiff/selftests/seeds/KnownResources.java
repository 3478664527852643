package syzdiff.selftests.seeds;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;

/**
 * The resources that the recorded calls have made so far, by their values. All of a test's
 * processes share one table, in which the latest value counts.
 */
final class KnownResources {
  static final String DESCRIPTOR = "fd";
  private static final String PROCESS = "pid";

  private record Key(String root, long value) {}

  private record Made(int variable, Resource kind, long value, int thread) {}

  private final Map<Key, Made> made = new HashMap<>();
  private final Map<Integer, Made> proposed = new HashMap<>();
  private int nextVariable;

  /** A variable for an output. It counts only if {@link #accept} gets a call that defines it. */
  int propose(Resource kind, long value, int thread) {
    int variable = nextVariable + proposed.size();
    proposed.put(variable, new Made(variable, kind, kind.format().truncate(value), thread));
    return variable;
  }

  /**
   * @param returnsDescriptor whether the result is one, even if this variant calls it otherwise
   */
  void accept(Call call, boolean returnsDescriptor) {
    for (int variable : call.definedVariables().stream().toArray()) {
      Made output = requireNonNull(proposed.get(variable));
      made.put(new Key(output.kind().root().name(), output.value()), output);
      if (returnsDescriptor && variable == call.result()) {
        made.put(new Key(DESCRIPTOR, output.value()), output);
      }
      nextVariable = Math.max(nextVariable, variable + 1);
    }
    proposed.clear();
  }

  /** Notes a close, unless it is that of a child's copy, which leaves the parent's open. */
  boolean close(long descriptor, int thread) {
    Made open = made.get(new Key(DESCRIPTOR, descriptor));
    return open != null && open.thread() == thread && made.values().removeIf(open::equals);
  }

  /** Notes that a number now stands for a file that no call of the program has made. */
  void forget(long descriptor) {
    made.remove(new Key(DESCRIPTOR, descriptor));
  }

  /** The variable that holds the value, if there is one, and else a number. */
  Fit use(ResourceType type, Direction direction, long recorded) {
    Resource wanted = type.resource();
    long value = type.format().truncate(recorded);
    Made known = made.get(new Key(wanted.root().name(), value));
    if (known == null) {
      for (long special : wanted.specialValues()) {
        if (type.format().truncate(special) == value) {
          return new Fit(ResourceArg.literal(type, direction, special), 0);
        }
      }
      // The number of a test's process would name a stranger.
      long number = wanted.root().name().equals(PROCESS) ? wanted.defaultValue() : value;
      return new Fit(ResourceArg.literal(type, direction, number), Fit.UNLIKELY);
    }
    int score =
        known.kind().isA(wanted)
            ? wanted.lineage().size()
            : wanted.isA(known.kind()) ? Fit.FORCED : Fit.WRONG_RESOURCE;
    return new Fit(ResourceArg.using(type, direction, known.variable()), score);
  }
}
