package syzdiff.prog.generation;

import com.google.common.collect.ImmutableSet;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * Chooses calls that share resources with those already in a program, or that stand beside them in
 * known programs. It walks lists by resource and keeps no table of all pairs of calls.
 */
public final class CallPriorities implements CallChooser {
  private static final int DRAWS = 8;

  private final UsableCalls usable;
  private final Set<Syscall> enabled;
  private final List<Syscall> choices;
  private final double[] weights;

  /** For each call, its neighbours in the programs learnt from, as often as they were seen. */
  private final Map<Syscall, List<Syscall>> neighbours;

  private CallPriorities(
      UsableCalls usable,
      Set<Syscall> enabled,
      double[] weights,
      Map<Syscall, List<Syscall>> neighbours) {
    this.usable = usable;
    this.enabled = enabled;
    this.weights = weights;
    this.neighbours = neighbours;
    this.choices = usable.all();
  }

  public static CallPriorities of(Target target, Set<Syscall> enabled) {
    Set<Syscall> copy = ImmutableSet.copyOf(enabled);
    UsableCalls usable = new UsableCalls(target, copy::contains);
    if (usable.all().isEmpty()) {
      throw new UserException(
          "no enabled call can be generated; check enable_syscalls and disable_syscalls");
    }
    // Thousands of ioctl variants must not crowd out the calls that have one form.
    Map<String, Long> variants =
        copy.stream().collect(Collectors.groupingBy(Syscall::callName, Collectors.counting()));
    double[] weights = new double[target.syscalls().size()];
    for (Syscall call : copy) {
      boolean plain = call.name().equals(call.callName());
      weights[call.id()] = plain ? 1 : Math.pow(variants.getOrDefault(call.callName(), 1L), -0.25);
    }
    return new CallPriorities(usable, copy, weights, Map.of());
  }

  /** Priorities that also follow these programs, in place of any learnt before. */
  public CallPriorities learn(Collection<Program> programs) {
    Map<Syscall, List<Syscall>> seen = new HashMap<>();
    for (Program program : programs) {
      List<Syscall> calls = program.syscalls().stream().filter(usable::contains).toList();
      for (int i = 1; i < calls.size(); i++) {
        seen.computeIfAbsent(calls.get(i - 1), call -> new ArrayList<>()).add(calls.get(i));
        seen.computeIfAbsent(calls.get(i), call -> new ArrayList<>()).add(calls.get(i - 1));
      }
    }
    return new CallPriorities(usable, enabled, weights, seen);
  }

  /**
   * The calls that make or take the very kinds of resource that this one does. A kind that has more
   * specific ones, like a plain descriptor, says too little and counts only if there is no other.
   */
  public List<Syscall> related(Syscall call) {
    List<Resource> kinds = kindsOf(call);
    List<Resource> specific = kinds.stream().filter(kind -> !usable.isGeneral(kind)).toList();
    Set<Syscall> related = new LinkedHashSet<>();
    for (Resource kind : specific.isEmpty() ? kinds : specific) {
      related.addAll(usable.consumers(kind));
      related.addAll(usable.creators(kind));
    }
    related.remove(call);
    return List.copyOf(related);
  }

  @Override
  public Syscall next(Dice dice, List<Syscall> context) {
    if (context.isEmpty() || dice.oneIn(6)) {
      return among(dice, choices);
    }
    Syscall earlier = dice.pick(context);
    List<Syscall> seenWith = neighbours.getOrDefault(earlier, List.of());
    if (!seenWith.isEmpty() && dice.oneIn(4)) {
      return dice.pick(seenWith);
    }
    List<Resource> kinds = kindsOf(earlier);
    List<Syscall> candidates = List.of();
    if (earlier.takesFileName() && (kinds.isEmpty() || dice.oneIn(3))) {
      candidates = usable.takingFileNames();
    } else if (!kinds.isEmpty()) {
      candidates = usable.someConsumers(dice, dice.pick(kinds));
    }
    return among(dice, candidates.isEmpty() ? choices : candidates);
  }

  @Override
  public Syscall among(Dice dice, List<Syscall> candidates) {
    Syscall call = dice.pick(candidates);
    for (int i = 1; i < DRAWS && !dice.chance(weights[call.id()]); i++) {
      call = dice.pick(candidates);
    }
    return call;
  }

  @Override
  public boolean enabled(Syscall call) {
    return enabled.contains(call);
  }

  private static List<Resource> kindsOf(Syscall call) {
    return Stream.concat(call.outputs().stream(), call.inputs().stream()).distinct().toList();
  }
}
