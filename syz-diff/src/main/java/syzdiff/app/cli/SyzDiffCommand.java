package syzdiff.app.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.campaign.Campaign;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.campaign.Version;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;

/** The main job, and the list of the other commands. */
@Command(
    name = "syz-diff",
    customSynopsis = {
      "syz-diff -base b.cfg -new n.cfg [-patch x.diff]... [OPTIONS]",
      "       syz-diff COMMAND [OPTIONS]"
    },
    description =
        "Fuzz a base and a patched Linux kernel, and say whether the patch broke something.",
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {"0:clean", "1:regression", "2:error", "3:attention"},
    sortOptions = false,
    subcommands = {
      ReviewCommand.class,
      DemoCommand.class,
      RerunCommand.class,
      DebugCommand.class,
      CheckCommand.class,
      RunCommand.class,
      ServeCommand.class,
      RunnerCommand.class,
      CallsCommand.class,
      CorpusCommand.class,
      ExtractConstantsCommand.class,
      FocusCommand.class,
      DescribeCommand.class,
      ProbeCommand.class,
      TitleCommand.class
    })
final class SyzDiffCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(names = "-base", paramLabel = "FILE", description = "The base kernel's config.")
  @Nullable Path baseFile;

  @Option(names = "-new", paramLabel = "FILE", description = "The patched kernel's config.")
  @Nullable Path patchedFile;

  @Option(
      names = "-patch",
      arity = "1..*",
      paramLabel = "FILE",
      description = "A diff, a mail, an mbox, a folder of them, or - for standard input.")
  List<Path> patches = new ArrayList<>();

  @Mixin JobOptions options;

  @Option(names = "-version", description = "Print the version.")
  boolean version;

  @Option(
      names = {"-help", "-h"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Print this help.")
  boolean help;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (version) {
      spec.commandLine().getOut().println("syz-diff " + Version.current());
      return 0;
    }
    if (baseFile == null || patchedFile == null) {
      throw new CommandLine.ParameterException(
          spec.commandLine(), "name both kernels with -base and -new, or a command such as review");
    }
    options.verbosity.apply();
    KernelConfig patched = options.accel.applyTo(ConfigReader.read(patchedFile));
    if (options.http == null) {
      options.http = patched.http().orElse(null);
    }
    Path baseConfig = baseFile;
    return Job.prepare(
            spec,
            options,
            patched.workdir(),
            () -> {
              KernelConfig base = options.accel.applyTo(ConfigReader.read(baseConfig));
              Series series = patches.isEmpty() ? null : PatchReader.read(patches);
              Recorder recorder =
                  new Recorder(
                      options.plan(spec, patched.workdir(), patched.descriptions(), series, ""));
              ChangedModules modules = ChangedModules.of(series, List.of(base, patched));
              modules.notice().ifPresent(recorder::notice);
              Campaign campaign =
                  new Campaign(modules.loadInto(base), modules.loadInto(patched), recorder);
              Job job = new Job(recorder, options);
              return () ->
                  job.run(
                      spec.commandLine(),
                      ledger -> campaign.run(ledger.apply(campaign.kernelPair())));
            })
        .run();
  }
}
