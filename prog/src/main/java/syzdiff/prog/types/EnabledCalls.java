package syzdiff.prog.types;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The calls that can be used, and for every other call the reason why not. Both are in id order.
 */
public record EnabledCalls(Set<Syscall> enabled, Map<Syscall, String> disabled) {
  /** Disables the given calls, then every call that needs a resource that nothing left can make. */
  public static EnabledCalls resolve(Target target, Map<Syscall, String> disabledWithReason) {
    Map<Syscall, String> reasons = new HashMap<>(disabledWithReason);
    List<Syscall> waiting = new ArrayList<>();
    for (Syscall call : target.syscalls()) {
      if (call.attributes().has(CallAttributes.Flag.DISABLED)) {
        reasons.putIfAbsent(call, "disabled in the descriptions");
      } else if (!reasons.containsKey(call)) {
        waiting.add(call);
      }
    }
    // Growing from nothing, so that a call like dup cannot keep itself enabled.
    Set<Resource> available = new HashSet<>();
    boolean grew = true;
    while (grew) {
      grew = waiting.removeIf(call -> admit(call, available));
    }
    Map<Resource, String> explained = new HashMap<>();
    for (Syscall call : waiting) {
      Resource missing =
          call.inputs().stream()
              .filter(kind -> !available.contains(kind))
              .findFirst()
              .orElseThrow();
      reasons.put(call, explained.computeIfAbsent(missing, kind -> explain(target, kind)));
    }
    Set<Syscall> enabled = new LinkedHashSet<>();
    Map<Syscall, String> disabled = new LinkedHashMap<>();
    for (Syscall call : target.syscalls()) {
      String reason = reasons.get(call);
      if (reason == null) {
        enabled.add(call);
      } else {
        disabled.put(call, reason);
      }
    }
    return new EnabledCalls(
        Collections.unmodifiableSet(enabled), Collections.unmodifiableMap(disabled));
  }

  private static boolean admit(Syscall call, Set<Resource> available) {
    if (!available.containsAll(call.inputs())) {
      return false;
    }
    call.outputs().forEach(made -> available.addAll(made.lineage()));
    return true;
  }

  private static String explain(Target target, Resource missing) {
    String creators =
        target.creators(missing).stream()
            .sorted(Comparator.comparingInt(call -> call.inputs().size()))
            .limit(3)
            .map(Syscall::name)
            .collect(Collectors.joining(", "));
    return "needs the resource %s, which no enabled call makes%s"
        .formatted(missing, creators.isEmpty() ? "" : " (" + creators + " would)");
  }
}
