package syzdiff.app.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.patchfocus.series.PatchReader;

/** Configs for real kernels, which are built into the user's cache. */
final class KernelConfigs {
  /** Enough to find the bug of unix-getname.patch at once. */
  static final String UNIX_CALLS = "socket$unix socketpair$unix getpeername getsockname close";

  private KernelConfigs() {}

  /** The key that enables only these calls, which spaces separate. */
  static String only(String calls) {
    return Arrays.stream(calls.split(" "))
        .collect(Collectors.joining("\", \"", "\"enable_syscalls\": [\"", "\"]"));
  }

  /** Writes NAME.cfg, whose workdir is NAME, for the lean kernel with these patches. */
  static Path write(Path folder, String name, String keys, String... patches)
      throws IOException, InterruptedException {
    BuildSpec spec = BuildSpec.lean();
    for (String patch : patches) {
      spec = spec.plus(PatchReader.read(List.of(Invocation.regression(patch))).patches());
    }
    BuiltKernel kernel = new KernelBuilder(Caches.root(), progress -> {}).build(spec);
    return Files.writeString(
        folder.resolve(name + ".cfg"),
        "{\"kernel_obj\": \"%s\", \"workdir\": \"%s\", %s}"
            .formatted(kernel.obj(), folder.resolve(name), keys));
  }
}
