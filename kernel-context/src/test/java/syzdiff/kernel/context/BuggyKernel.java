package syzdiff.kernel.context;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.setup.SetupCheck;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.prog.syzlang.Descriptions;

/** The lean kernel with a bug in unix_getname, built if the cache lacks it. */
final class BuggyKernel {
  private BuggyKernel() {}

  static KernelContext start(Path folder) throws InterruptedException {
    Path patch = Path.of(System.getProperty("syzdiff.testdata"), "regressions/unix-getname.patch");
    BuiltKernel kernel =
        new KernelBuilder(Caches.root(), progress -> {})
            .build(BuildSpec.lean().plus(PatchReader.read(List.of(patch)).patches()));
    KernelConfig config =
        ConfigReader.of(folder.resolve("test.cfg"), Map.of("kernel_obj", kernel.obj().toString()));
    assertThat(SetupCheck.brief(config)).isEmpty();
    return KernelContext.start(
        "test", config, Descriptions.bundled(), new ContextOptions(false, false), crash -> {});
  }
}
