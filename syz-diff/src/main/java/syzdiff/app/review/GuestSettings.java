package syzdiff.app.review;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import syzdiff.kernel.vm.qemu.QemuDevices;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * What the user adds to the configs that a review writes. Both kernels get the same.
 *
 * @param vm keys of the config's {@code vm} object
 */
@Internal
public record GuestSettings(
    Map<String, Object> vm, List<String> enabledCalls, List<String> disabledCalls) {
  public static final GuestSettings NONE = new GuestSettings(Map.of(), List.of(), List.of());

  /** With those of QEMU's device models that it has. */
  GuestSettings withDevices(List<String> models) throws InterruptedException {
    if (models.isEmpty()) {
      return this;
    }
    String qemu = String.valueOf(vm.getOrDefault("qemu", "qemu-system-x86_64"));
    Map<String, Object> more = new TreeMap<>(vm);
    try {
      more.merge(
          "qemu_args", QemuDevices.arguments(qemu, models), (own, added) -> own + " " + added);
    } catch (IOException e) {
      throw new UserException("cannot ask " + qemu + " for its devices: " + e.getMessage(), e);
    }
    return new GuestSettings(more, enabledCalls, disabledCalls);
  }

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
