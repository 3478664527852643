package syzdiff.describe.drivers;

import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.DeviceCalls;

/**
 * A hardware driver in the kernel.
 *
 * @param name as on its bus
 * @param file the source that registers it
 * @param parent the driver that must take the device first and make the one for this; empty for
 *     whichever matches, and {@code name} if there is none in between
 * @param ids one for each kind of device that it tells apart, those of QEMU first
 */
@Internal
public record Driver(String name, String file, String parent, List<DeviceId> ids) {
  public Driver {
    ids = List.copyOf(ids);
  }

  /** The name of the call that adds a device with one of its ids. */
  public String addCall(DeviceId id) {
    return (id instanceof DeviceId.Emulated ? DeviceCalls.ADD_EMULATED : DeviceCalls.ADD + "$")
        + identifier(id);
  }

  String identifier(DeviceId id) {
    return name.replaceAll("\\W", "_") + "_" + ids.indexOf(id);
  }
}
