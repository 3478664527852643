package syzdiff.app.review;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import syzdiff.prog.api.Internal;

/**
 * What the user adds to the configs that a review writes. Both kernels get the same.
 *
 * @param vm keys of the config's {@code vm} object
 */
@Internal
public record GuestSettings(
    Map<String, Object> vm, List<String> enabledCalls, List<String> disabledCalls) {
  public static final GuestSettings NONE = new GuestSettings(Map.of(), List.of(), List.of());

  Map<String, Object> keys(int count, int cpus) {
    Map<String, Object> machine = new TreeMap<>(vm);
    machine.put("count", count);
    machine.put("cpu", cpus);
    Map<String, Object> keys = new LinkedHashMap<>(Map.of("vm", machine));
    if (!enabledCalls.isEmpty()) {
      keys.put("enable_syscalls", enabledCalls);
    }
    if (!disabledCalls.isEmpty()) {
      keys.put("disable_syscalls", disabledCalls);
    }
    return keys;
  }
}
