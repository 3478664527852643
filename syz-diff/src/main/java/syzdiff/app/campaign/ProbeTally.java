package syzdiff.app.campaign;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import syzdiff.app.evidence.DriverProbes;
import syzdiff.describe.drivers.DeviceId;
import syzdiff.describe.drivers.Driver;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.linux.DeviceCalls;
import syzdiff.prog.program.Program;
import syzdiff.repro.behaviour.Errno;

/** Counts the probes of the changed drivers. Thread-safe. */
final class ProbeTally {
  private record Device(String driver, String label) {}

  private final Map<String, Device> byCall = new HashMap<>();
  private final Map<String, DriverProbes> byDriver = new ConcurrentSkipListMap<>();
  private final Consumer<String> notices;

  ProbeTally(List<Driver> drivers, Consumer<String> notices) {
    this.notices = notices;
    for (Driver driver : drivers) {
      byDriver.put(
          driver.name(),
          new DriverProbes(driver.name(), driver.ids().getFirst().label(), 0, 0, ""));
      for (DeviceId id : driver.ids()) {
        byCall.put(driver.addCall(id), new Device(driver.name(), id.label()));
      }
    }
  }

  void observe(Program program, Result result) {
    if (!result.answered() || !DeviceCalls.startsWithProbe(program)) {
      return;
    }
    Device device = byCall.get(program.call(0).syscall().name());
    CallResult bind = result.calls().get(DeviceCalls.PROBE);
    if (device == null
        || !result.calls().getFirst().succeeded()
        || !program
            .call(DeviceCalls.PROBE)
            .usedVariables()
            .get(Math.max(0, program.call(0).result()))
        || bind.state() != CallResult.State.FINISHED
        || bind.faultInjected()) {
      return;
    }
    boolean bound = bind.succeeded();
    DriverProbes all =
        byDriver.merge(
            device.driver(),
            new DriverProbes(
                device.driver(),
                device.label(),
                1,
                bound ? 1 : 0,
                bound ? "" : Errno.name(bind.errno())),
            DriverProbes::plus);
    if (bound && all != null && all.successes() == 1) {
      notices.accept("The driver %s runs on %s.".formatted(device.driver(), device.label()));
    }
  }

  List<DriverProbes> all() {
    return List.copyOf(byDriver.values());
  }
}
