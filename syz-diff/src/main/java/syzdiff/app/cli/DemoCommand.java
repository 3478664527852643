package syzdiff.app.cli;

import com.google.common.io.Resources;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.review.Review;
import syzdiff.app.review.SeriesKernels;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.build.KernelCompiler;
import syzdiff.kernel.build.KernelSource;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.syzlang.DescriptionSet;

/** {@code syz-diff demo}: a review of a bundled patch, from a cold start to the first verdict. */
@Command(
    name = "demo",
    description =
        "Build two kernels and find the bug in a bundled patch. Exits with 1, as any regression does.")
final class DemoCommand implements Callable<Integer> {
  private static final String PATCH = "demo.patch";

  @Spec CommandSpec spec;
  @Mixin JobOptions options;

  @Option(
      names = "-workdir",
      paramLabel = "DIR",
      description = "Where the results go, if not in the cache.")
  Path workdir = Caches.root().resolve("demo");

  @Option(
      names = "-src",
      paramLabel = "TREE",
      description = "A tarball, tree or git repository of Linux 6.12, or of a version near it.")
  @Nullable Path source;

  @Override
  public Integer call() throws IOException, InterruptedException {
    options.verbosity.apply();
    options.cold = true;
    options.failFast = true;
    options.time = Objects.requireNonNullElse(options.time, ReviewCommand.DEFAULT_TIME);
    options.http = Objects.requireNonNullElse(options.http, HostAndPort.fromParts("127.0.0.1", 0));
    Series series =
        PatchReader.parse(
            PATCH, Resources.toByteArray(Resources.getResource(DemoCommand.class, PATCH)));
    BuildSpec base =
        source == null
            ? BuildSpec.lean()
            : new BuildSpec(
                KernelSource.baseOf(series, source),
                KernelConfiguration.lean(),
                KernelCompiler.GCC,
                List.of());
    Recorder recorder =
        new Recorder(
            options.plan(
                spec, workdir, DescriptionSet.BUNDLED, series, base.source().description()));
    Job job = new Job(recorder, options);
    KernelBuilder builder = new KernelBuilder(Caches.root(), job.progress()::building);
    return job.run(
        spec.commandLine(),
        new Review(
                new SeriesKernels(
                    builder,
                    base,
                    series,
                    recorder.plan(),
                    1,
                    HostSize.here().vms(1),
                    new GuestOptions().settings(options.accel)),
                recorder)
            ::run);
  }
}
