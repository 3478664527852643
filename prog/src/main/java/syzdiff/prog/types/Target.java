package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Everything that a set of descriptions says about linux/amd64. */
public final class Target {
  private final List<Syscall> syscalls;
  private final Map<String, Long> constants;
  private final Map<String, Syscall> byName = new HashMap<>();

  public Target(List<Syscall> syscalls, Map<String, Long> constants) {
    this.syscalls = List.copyOf(syscalls);
    this.constants = Map.copyOf(constants);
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
}
