package syzdiff.describe.drivers;

import java.util.List;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.dwarf.Range;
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
 * @param code that of all its files, and its probe function wherever that is
 */
@Internal
public record Driver(
    String name, String file, String parent, List<DeviceId> ids, List<Range> code) {
  public Driver {
    code = List.copyOf(code);
    ids = List.copyOf(ids);
  }

  public boolean hasCodeAt(long address) {
    return code.stream().anyMatch(range -> address >= range.start() && address < range.end());
  }

  public LongStream points(KernelBinary binary) {
    return code.stream()
        .flatMapToLong(range -> binary.pointsIn(range.start(), range.end()).longStream());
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
