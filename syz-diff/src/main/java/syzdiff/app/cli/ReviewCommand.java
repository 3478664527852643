package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Joiner;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.review.BasePreparation;
import syzdiff.app.review.EarlierRun;
import syzdiff.app.review.GuestSettings;
import syzdiff.app.review.Review;
import syzdiff.app.review.SeriesKernels;
import syzdiff.app.review.VmCounts;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuildTools;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.build.KernelSource;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.git.GitRepository;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;

/** {@code syz-diff review}. */
@Command(
    name = "review",
    description = "Build both kernels from a tree and a series, then compare them.")
final class ReviewCommand implements Callable<Integer> {
  static final Duration DEFAULT_TIME = Duration.ofMinutes(10);

  @Spec CommandSpec spec;
  @Mixin JobOptions options;
  @Mixin GuestOptions guests;

  @Option(
      names = "-src",
      paramLabel = "TREE",
      description =
          "A git repository, a kernel tree or a tarball, if not the tree that you are in.")
  Path source = currentTree();

  @Option(
      names = "-patch",
      arity = "1..*",
      paramLabel = "FILE",
      description = "A diff, a mail, an mbox, a folder of them, or - for standard input.")
  List<Path> patches = new ArrayList<>();

  @Option(
      names = "-range",
      paramLabel = "A..B",
      description =
          "The commits to review. With neither this nor -patch: the branch against its upstream, with uncommitted changes.")
  @Nullable String range;

  @Option(
      names = "-base-patch",
      paramLabel = "FILE",
      description = "Apply this to both kernels first. May be repeated.")
  List<Path> basePatches = new ArrayList<>();

  @Option(
      names = "-workdir",
      paramLabel = "DIR",
      description = "Where the results go, if not in the cache.")
  @Nullable Path workdir;

  @Option(
      names = "-kconfig",
      paramLabel = "FILE",
      description = "A .config or a fragment, in place of the bundled review config.")
  @Nullable Path kconfig;

  @Option(
      names = "-fit-kconfig",
      description =
          "With -kconfig: build in the changed code and what leads to it, even if that is a module or off.")
  boolean fitKconfig;

  @Option(names = "-kmemleak", description = "Build both kernels with kmemleak.")
  boolean kmemleak;

  @Option(
      names = "-compiler",
      paramLabel = "NAME",
      description = "gcc (the default), clang, or a program such as clang-19.")
  @Nullable String compiler;

  @Parameters(paramLabel = "NAME=VALUE", description = "A variable for make, such as LLVM=1.")
  List<String> makeVariables = new ArrayList<>();

  @Option(
      names = "-cpus",
      paramLabel = "N",
      description = "vCPUs of each VM: 2 with four cores or more, else 1.")
  int cpus = HostSize.here().cpusPerVm();

  @Option(
      names = "-vms",
      paramLabel = "N",
      description =
          "VMs of each kernel. The default is as many as the host's cores and memory allow.")
  @Nullable Integer vms;

  @Option(names = "-ccache", description = "Compile through ccache.")
  boolean ccache;

  @Option(
      names = "-since",
      paramLabel = "WORKDIR",
      description = "Say whether the findings of this earlier review are fixed.")
  @Nullable Path since;

  private record Subject(KernelSource base, Series series) {}

  @Override
  public Integer call() throws IOException, InterruptedException {
    options.verbosity.apply();
    options.time = Objects.requireNonNullElse(options.time, DEFAULT_TIME);
    return (workdir == null ? prepare() : Job.prepare(spec, options, workdir, this::prepare)).run();
  }

  private static Path currentTree() {
    Path here = Path.of("").toAbsolutePath();
    return Files.exists(here.resolve("Kbuild")) && Files.exists(here.resolve("MAINTAINERS"))
        ? here
        : GitRepository.topAbove(here).orElse(here);
  }

  /**
   * The same code gets the same folder, so a second run carries on and a new version starts anew.
   */
  private static Path defaultWorkdir(Subject subject) {
    Hasher hasher = Hashing.sha256().newHasher().putString(subject.base().description(), UTF_8);
    subject.series().patches().forEach(patch -> hasher.putBytes(patch.diff()));
    return Caches.root().resolve("reviews").resolve(hasher.hash().toString().substring(0, 8));
  }

  /** {@code -patch} takes all the words after it, make's variables too. */
  private BuildTools tools() {
    Predicate<Path> isVariable =
        word -> BuildTools.isAssignment(word.toString()) && !Files.exists(word);
    List<String> words = new ArrayList<>(makeVariables);
    // A path has lost its last slash, which means something in LLVM=/opt/llvm/bin/.
    spec.findOption("-patch").originalStringValues().stream()
        .filter(word -> isVariable.test(Path.of(word)))
        .forEach(words::add);
    patches.removeIf(isVariable);
    return BuildTools.parse(compiler, words);
  }

  private Job.Prepared prepare() {
    if (cpus < 1 || (vms != null && vms < 1)) {
      throw new UserException("-cpus and -vms must be at least 1");
    }
    VmCounts vmCount = vms == null ? HostSize.here().vms(cpus) : new VmCounts(vms, vms);
    BuildTools tools = tools();
    GuestSettings settings = guests.settings(options.accel);
    Subject subject = subject();
    Path results = workdir == null ? defaultWorkdir(subject) : workdir;
    List<Patch> common =
        basePatches.isEmpty() ? List.of() : PatchReader.read(basePatches).patches();
    String base =
        subject.base().description()
            + (common.isEmpty() ? "" : ", with " + Joiner.on(", ").join(basePatches));
    Recorder recorder =
        new Recorder(options.plan(spec, results, DescriptionSet.BUNDLED, subject.series(), base));
    spec.commandLine().getErr().println("base: " + PlainText.line(base));
    if (!(subject.base() instanceof KernelSource.Revision)) {
      subject
          .series()
          .baseCommit()
          .ifPresent(commit ->
              recorder.notice(
                  "The series is for commit %s, which cannot be checked, since %s is no git repository."
                      .formatted(commit, source)));
    }
    EarlierRun earlier =
        since == null ? null : EarlierRun.read(since, recorder.plan().dismissals());
    BuildSpec given =
        new BuildSpec(
            subject.base(), configuration(recorder), tools.compiler(), common, tools.variables());
    Job job = new Job(recorder, options);
    KernelBuilder plain = new KernelBuilder(Caches.root(), job.progress()::building);
    KernelBuilder builder = ccache ? plain.withCcache() : plain;
    return () ->
        job.run(
            spec.commandLine(),
            ledger -> {
              BuildSpec fitted =
                  new BasePreparation(
                          builder,
                          subject.series(),
                          kconfig == null || fitKconfig,
                          recorder::notice)
                      .of(given);
              new Review(
                      new SeriesKernels(
                          builder,
                          fitted,
                          subject.series(),
                          recorder.plan(),
                          cpus,
                          vmCount,
                          settings),
                      recorder,
                      earlier)
                  .run(ledger);
            });
  }

  private Subject subject() {
    if (!patches.isEmpty() && range != null) {
      throw new UserException("review takes -patch FILE or -range A..B, not both");
    }
    if (patches.isEmpty() && range == null && !GitRepository.isAt(source)) {
      throw new UserException(
          source
              + " is no git repository. Run review in a kernel's git tree, or pass -src with -patch FILE or -range A..B");
    }
    if (!patches.isEmpty()) {
      Series series = PatchReader.read(patches);
      return new Subject(KernelSource.baseOf(series, source), series);
    }
    try (GitRepository git = GitRepository.open(source)) {
      GitRepository.Range commits = range == null ? git.branch() : git.range(range);
      return new Subject(new KernelSource.Revision(source, commits.base()), commits.series());
    }
  }

  private KernelConfiguration configuration(Recorder recorder) {
    KernelConfiguration chosen =
        kconfig == null ? KernelConfiguration.review() : KernelConfiguration.read(kconfig);
    Map<String, String> needed = chosen.missingForFuzzing();
    if (!needed.isEmpty()) {
      recorder.notice(
          "Set for fuzzing: " + Joiner.on(", ").withKeyValueSeparator("=").join(needed));
    }
    return kmemleak ? chosen.with(needed).withLeakChecks() : chosen.with(needed);
  }
}
