package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Suppliers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Everything that a set of descriptions says about linux/amd64. */
public final class Target {
  private final List<Syscall> syscalls;
  private final Map<String, Long> constants;
  private final Map<String, Syscall> byName = new HashMap<>();
  private final Supplier<Map<Resource, List<Syscall>>> creators =
      Suppliers.memoize(() -> index(Target::kindsMade));
  private final Supplier<Map<Resource, List<Syscall>>> consumers =
      Suppliers.memoize(() -> index(Target::kindsTaken));

  public Target(List<Syscall> syscalls, Map<String, Long> constants) {
    this.syscalls = List.copyOf(syscalls);
    // Map.copyOf takes quadratic time on names whose hashes collide.
    this.constants = Collections.unmodifiableMap(new HashMap<>(constants));
    for (Syscall call : syscalls) {
      checkArgument(call.id() == byName.size(), "the id of %s is not its index", call);
      checkArgument(byName.put(call.name(), call) == null, "%s is described twice", call);
    }
  }

  public List<Syscall> syscalls() {
    return syscalls;
  }

  public Optional<Syscall> syscall(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  public Map<String, Long> constants() {
    return constants;
  }

  /** The calls that can make this resource or a more specific kind of it. */
  public List<Syscall> creators(Resource kind) {
    return creators.get().getOrDefault(kind, List.of());
  }

  /** The calls that work on exactly this kind of resource. */
  public List<Syscall> consumers(Resource kind) {
    return consumers.get().getOrDefault(kind, List.of());
  }

  private Map<Resource, List<Syscall>> index(Function<Syscall, Stream<Resource>> kinds) {
    Map<Resource, List<Syscall>> index = new HashMap<>();
    for (Syscall call : syscalls) {
      kinds
          .apply(call)
          .distinct()
          .forEach(kind -> index.computeIfAbsent(kind, k -> new ArrayList<>()).add(call));
    }
    index.replaceAll((kind, calls) -> List.copyOf(calls));
    return index;
  }

  private static Stream<Resource> kindsMade(Syscall call) {
    return call.outputs().stream().flatMap(made -> made.lineage().stream());
  }

  private static Stream<Resource> kindsTaken(Syscall call) {
    Stream<Resource> parameters =
        call.args().stream()
            .flatMap(arg ->
                arg.type() instanceof ResourceType use
                    ? Stream.of(use.resource())
                    : Stream.empty());
    return Stream.concat(parameters, call.inputs().stream());
  }
}
