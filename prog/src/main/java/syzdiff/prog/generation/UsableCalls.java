package syzdiff.prog.generation;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import syzdiff.prog.linux.FileCalls;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * The calls that are enabled and may be generated, by what they do. Lists are made on first use.
 */
final class UsableCalls {
  private final Target target;
  private final Predicate<Syscall> enabled;
  private final Map<Resource, List<Syscall>> creators = new ConcurrentHashMap<>();
  private final Map<Resource, List<Syscall>> consumers = new ConcurrentHashMap<>();
  private final Map<Resource, Boolean> general = new ConcurrentHashMap<>();
  private final Supplier<List<Syscall>> all;
  private final Supplier<List<Syscall>> takingFileNames;

  UsableCalls(Target target, Predicate<Syscall> enabled) {
    this.target = target;
    this.enabled = enabled;
    all = Suppliers.memoize(() -> usable(target.syscalls()));
    takingFileNames =
        Suppliers.memoize(() -> all.get().stream().filter(Syscall::takesFileName).toList());
  }

  boolean contains(Syscall call) {
    return enabled.test(call) && !call.attributes().has(CallAttributes.Flag.NO_GENERATE);
  }

  List<Syscall> all() {
    return all.get();
  }

  List<Syscall> takingFileNames() {
    return takingFileNames.get();
  }

  List<Syscall> named(List<String> names) {
    return usable(names.stream().flatMap(name -> target.syscall(name).stream()).toList());
  }

  /** Calls that only may make the resource, in some option, are listed if there are no others. */
  List<Syscall> creators(Resource kind) {
    return creators.computeIfAbsent(
        kind,
        k -> {
          List<Syscall> possible = usable(target.creators(k));
          List<Syscall> certain = possible.stream().filter(call -> call.alwaysMakes(k)).toList();
          return certain.isEmpty() ? possible : certain;
        });
  }

  List<Syscall> consumers(Resource kind) {
    return consumers.computeIfAbsent(kind, k -> usable(target.consumers(k)));
  }

  /** Whether some call makes a more specific kind of this resource. */
  boolean isGeneral(Resource kind) {
    return general.computeIfAbsent(
        kind, k -> target.creators(k).stream().anyMatch(call -> !call.outputs().contains(k)));
  }

  /** The consumers of the kind, or sometimes those of a more general one. May be empty. */
  List<Syscall> someConsumers(Dice dice, Resource kind) {
    List<Syscall> own = consumers(kind);
    Resource parent = kind.parent();
    if (parent != null) {
      // A kind with only a call or two of its own gets its variety from the general calls.
      boolean stay = !own.isEmpty() && dice.chance(Math.min(0.65, 0.2 + 0.05 * own.size()));
      List<Syscall> general = stay ? List.of() : someConsumers(dice, parent);
      return general.isEmpty() ? own : general;
    }
    if (dice.oneIn(2)) {
      List<Syscall> basic =
          named(FileCalls.BASIC).stream().filter(call -> call.accepted().contains(kind)).toList();
      return basic.isEmpty() ? own : basic;
    }
    return own;
  }

  private List<Syscall> usable(List<Syscall> calls) {
    return calls.stream().filter(this::contains).toList();
  }
}
