package syzdiff.kernel.context;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.prog.error.UserException;

/** Notices that a kernel or an image is rebuilt during a run, which would spoil its results. */
final class KernelStamp {
  private final Map<Path, String> stamps = new LinkedHashMap<>();

  KernelStamp(List<Path> files) {
    files.forEach(file -> stamps.put(file, stamp(file)));
  }

  static KernelStamp of(KernelConfig config) {
    List<Path> files = new ArrayList<>(List.of(config.vmlinux()));
    if (config.vm() instanceof VmConfig.Qemu qemu) {
      qemu.bootImage(config.kernelObj()).ifPresent(files::add);
      qemu.disk().filter(VmConfig.Disk::discardWrites).ifPresent(disk -> files.add(disk.image()));
    }
    return new KernelStamp(files);
  }

  void verify() {
    stamps.forEach((file, stamp) -> {
      if (!stamp.equals(stamp(file))) {
        throw new UserException(
            file + " was replaced or removed during the run. Start again, or fuzz a copy of it.");
      }
    });
  }

  private static String stamp(Path file) {
    return file.toFile().length() + " " + file.toFile().lastModified();
  }
}
