package syzdiff.app.cli;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import syzdiff.app.campaign.Dismissals;
import syzdiff.app.campaign.Plan;
import syzdiff.app.report.Patchwork;
import syzdiff.app.result.Options;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;

/** The options of every command that compares two kernels. */
final class JobOptions {
  @Mixin Verbosity verbosity;
  @Mixin AccelOption accel;

  @Option(
      names = "-time",
      paramLabel = "DURATION",
      description = "Fuzz for this long, such as 90s or 10m.")
  @Nullable Duration time;

  @Option(names = "-seed", paramLabel = "N", description = "Seed the random choices.")
  long seed = new SplittableRandom().nextInt(Integer.MAX_VALUE);

  @Option(names = "-fail-fast", description = "Stop at the first patched-only bug.")
  boolean failFast;

  @Option(names = "-cold", description = "Use nothing that earlier runs learnt.")
  boolean cold;

  @Option(names = "-no-aim", description = "Weigh changed files only, as syzkaller's tool does.")
  boolean noAim;

  @Option(
      names = "-no-trim",
      description = "Run every program with all of the kernel's hooks, as it was built.")
  boolean noTrim;

  @Option(names = "-force", description = "Fuzz even identical kernels.")
  boolean force;

  @Option(
      names = "-min-coverage",
      paramLabel = "FRACTION",
      description =
          "The part of the reachable changed lines that must run for a clean verdict (0.5).")
  double minCoverage = 0.5;

  @Option(
      names = "-min-programs",
      paramLabel = "N",
      description =
          "How many programs must run the changed code for a clean verdict ("
              + Options.DEFAULT_MIN_PROGRAMS
              + ").")
  int minPrograms = Options.DEFAULT_MIN_PROGRAMS;

  @Option(
      names = "-rerun",
      paramLabel = "N",
      description = "How many reruns must agree on a behaviour change (3).")
  int rerun = 3;

  @Option(
      names = "-repro",
      paramLabel = "FILE",
      description = "First run this reproducer on both kernels. May be repeated.")
  List<Path> known = new ArrayList<>();

  @Option(
      names = "-stats",
      paramLabel = "FILE",
      description = "Write each call's mismatch statistics here.")
  @Nullable Path callStatistics;

  @Option(
      names = "-dismiss",
      paramLabel = "FILE",
      description = "Keep the titles in this file out of the verdict.")
  @Nullable Path dismiss;

  @Option(
      names = "-allow-accepted",
      description = "Keep calls that base refuses and the patch accepts out of the verdict.")
  boolean allowAccepted;

  @Option(
      names = "-syzkaller",
      paramLabel = "DIR",
      description = "Use the descriptions of this syzkaller checkout.")
  @Nullable Path syzkaller;

  @Option(
      names = "-descriptions",
      paramLabel = "DIR",
      description = "Add the descriptions in this folder. May be repeated.")
  List<Path> extraDescriptions = new ArrayList<>();

  @Option(
      names = "-http",
      paramLabel = "ADDRESS",
      description = "Serve the page here, such as :8080.")
  @Nullable HostAndPort http;

  @Option(
      names = "-patchwork",
      paramLabel = "URL",
      description =
          "Post the result as a check, with the token in " + Patchwork.TOKEN_VARIABLE + ".")
  @Nullable URI patchwork;

  /**
   * @param configured the descriptions to use unless the options name others
   */
  Plan plan(
      CommandSpec spec,
      Path workdir,
      DescriptionSet configured,
      @Nullable Series series,
      String seriesBase) {
    if (!(minCoverage >= 0 && minCoverage <= 1)) {
      throw new UserException(
          "-min-coverage is a fraction from 0 to 1, such as 0.5, not " + minCoverage);
    }
    if (minPrograms < 1) {
      throw new UserException("-min-programs must be at least 1");
    }
    if (rerun < 1) {
      throw new UserException("-rerun must be at least 1");
    }
    return new Plan(
        workdir.toAbsolutePath().normalize(),
        new DescriptionSet(
            syzkaller == null ? configured.syzkaller() : syzkaller,
            configured.mode(),
            ImmutableList.copyOf(
                Iterables.concat(configured.extraDirectories(), extraDescriptions))),
        series,
        seriesBase,
        options(),
        known,
        dismissals(),
        callStatistics,
        spec.root().commandLine().getParseResult().originalArgs());
  }

  private Dismissals dismissals() {
    Dismissals listed = dismiss == null ? Dismissals.NONE : Dismissals.read(dismiss);
    return allowAccepted ? listed.andNewlyAccepted() : listed;
  }

  /** The plan of a run that failed before it had one. */
  Plan planOfFailure(CommandSpec spec, Path workdir) {
    return new Plan(
        workdir.toAbsolutePath().normalize(),
        DescriptionSet.BUNDLED,
        null,
        "",
        options(),
        List.of(),
        Dismissals.NONE,
        null,
        spec.root().commandLine().getParseResult().originalArgs());
  }

  private Options options() {
    return new Options(
        seed,
        time == null ? null : time.toMillis() / 1000.0,
        failFast,
        cold,
        noAim,
        force,
        minCoverage,
        rerun,
        verbosity.debug,
        verbosity.level,
        minPrograms,
        noTrim);
  }
}
