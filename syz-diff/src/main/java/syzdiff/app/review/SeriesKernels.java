package syzdiff.app.review;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.app.campaign.Plan;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.store.AtomicFiles;
import syzdiff.describe.drivers.DeviceId;
import syzdiff.describe.drivers.DriverTables;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.DriverSources;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.error.UserException;

/**
 * The kernels of a series. Step 0 is base, and step N has the first N patches.
 *
 * @param cpus of each VM
 */
public record SeriesKernels(
    KernelBuilder builder,
    BuildSpec base,
    Series series,
    Plan plan,
    int cpus,
    VmCounts vms,
    GuestSettings guests) {
  public SeriesKernels(KernelBuilder builder, BuildSpec base, Series series, Plan plan, int cpus) {
    this(builder, base, series, plan, cpus, new VmCounts(1, 1), GuestSettings.NONE);
  }

  /** Call filters are for fuzzing, and may name calls that other descriptions lack. */
  SeriesKernels withAllCalls() {
    return new SeriesKernels(
        builder,
        base,
        series,
        plan,
        cpus,
        vms,
        new GuestSettings(guests.vm(), List.of(), List.of()));
  }

  /** Every guest gets the devices of QEMU that the patched kernel's changed drivers match. */
  SeriesKernels withDevicesFor(BuiltKernel patched) throws InterruptedException {
    Set<String> changed = series.changedLines().keySet();
    if (changed.stream().noneMatch(DriverSources::mayBeDriver)) {
      return this;
    }
    List<String> models =
        DriverTables.read(
                KernelBinary.open(patched.obj().resolve("vmlinux")),
                new SourceTree(patched.src()),
                changed)
            .stream()
            .flatMap(driver -> driver.ids().stream())
            .flatMap(id ->
                id instanceof DeviceId.Emulated device ? Stream.of(device.model()) : Stream.empty())
            .distinct()
            .toList();
    return new SeriesKernels(builder, base, series, plan, cpus, vms, guests.withDevices(models));
  }

  int steps() {
    return series.patches().size();
  }

  BuiltKernel build(int step) throws InterruptedException {
    return builder.build(base.plus(series.patches().subList(0, step)));
  }

  String seriesHash() {
    var hasher = Hashing.sha256().newHasher();
    series.patches().forEach(patch -> hasher.putBytes(patch.diff()));
    return hasher.hash().toString();
  }

  /** The config is a real file in the workdir, so that a reproducer can be run again with it. */
  KernelConfig config(String name, BuiltKernel kernel, int count) {
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("kernel_obj", kernel.obj().toString());
    keys.put("kernel_src", kernel.src().toString());
    keys.put("workdir", plan.workdir().toString());
    keys.putAll(guests.keys(count, cpus));
    Path syzkaller = plan.descriptions().syzkaller();
    if (syzkaller != null) {
      keys.put("syzkaller", syzkaller.toAbsolutePath().toString());
    }
    List<Path> more = plan.descriptions().extraDirectories();
    if (!more.isEmpty()) {
      keys.put(
          "descriptions", more.stream().map(folder -> folder.toAbsolutePath().toString()).toList());
    }
    Path file = plan.workdir().resolve("kernels").resolve(name + ".cfg");
    try {
      AtomicFiles.write(file, ResultFiles.json(keys));
    } catch (IOException e) {
      throw new UserException(String.valueOf(e.getMessage()), e);
    }
    return ConfigReader.read(file);
  }
}
