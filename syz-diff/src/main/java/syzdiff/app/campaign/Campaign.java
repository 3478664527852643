package syzdiff.app.campaign;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Options;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.Stats;
import syzdiff.app.result.Verdict;
import syzdiff.app.saved.RunSetup;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.ConfigComparison;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.modules.KernelModules;
import syzdiff.kernel.setup.SetupCheck;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.api.Internal;
import syzdiff.prog.concurrent.Prefetch;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;

/**
 * One comparison of two kernels. It tells its {@link Recorder} all that it learns. Interrupting its
 * thread ends it at once; every VM is ended however it ends.
 */
public final class Campaign {
  private static final Logger log = LoggerFactory.getLogger(Campaign.class);

  /** How long verdicts under way may still take when the time is up. */
  private static final Duration GRACE = Duration.ofMinutes(2);

  private static final Duration TICK = Duration.ofMillis(500);
  private static final int TICKS_BETWEEN_SAVES = 30;

  private final Map<Side, KernelConfig> configs = new EnumMap<>(Side.class);
  private final Map<Side, String> hashes = new EnumMap<>(Side.class);
  private final KernelConfig base;
  private final KernelConfig patched;
  private final Recorder recorder;
  private final Plan plan;
  private final Options options;
  private final Supplier<PatchFocus> analysis = Suppliers.memoize(this::analyse);

  /** Keeps both open from the set-up check to the analysis, which would read them again. */
  private final List<Supplier<KernelBinary>> binaries = new ArrayList<>();

  private volatile DescriptionSet descriptions;
  private List<Reproducer> seeds = List.of();

  /** Checks the set-up, and throws a {@link UserException} that names the fix if it cannot work. */
  public Campaign(KernelConfig base, KernelConfig patched, Recorder recorder) {
    this.base = base;
    this.patched = patched;
    this.recorder = recorder;
    this.plan = recorder.plan();
    this.options = plan.options();
    this.descriptions = plan.descriptions();
    // The starting programs are written with these, whatever is given.
    var unused = Prefetch.start("bundled descriptions", Descriptions::bundled);
    for (KernelConfig config : List.of(patched, base)) {
      binaries.add(Prefetch.start("symbols", () -> KernelBinary.open(config.vmlinux())));
    }
    Stream.of(base.notices(), patched.notices(), SetupCheck.brief(base, patched))
        .flatMap(List::stream)
        .forEach(recorder::notice);
    ConfigComparison.unequalDetection(base, patched)
        .forEach(how -> recorder.setupFault(SetupFault.Kind.UNEQUAL_DETECTION, how));
    configs.put(Side.BASE, base);
    configs.put(Side.PATCHED, patched);
    configs.forEach((side, config) -> hashes.put(side, sha256(config)));
    configs.forEach((side, config) -> recorder.kernel(side, config, hash(side)));
  }

  /** Text that changes whenever either kernel does. */
  public String kernelPair() {
    return hash(Side.BASE) + "-" + hash(Side.PATCHED);
  }

  /** From a function's name in the patched kernel to its name in base. */
  public Map<String, String> renames() {
    return analysis.get().renames();
  }

  /**
   * The descriptions that the findings' reproducers are written in, once {@link #run} has ended.
   */
  @Internal
  public DescriptionSet descriptions() {
    return descriptions;
  }

  /** Has the fuzzing begin with these, as far as this run's descriptions can read them. */
  @Internal
  public void startWith(List<Reproducer> reproducers) {
    seeds = List.copyOf(reproducers);
  }

  public void run(Findings findings) throws InterruptedException {
    saveSetup();
    Breakage.withdraw(findings, FindingKind.BUILD_FAILURE);
    // The analysis runs while the kernels boot, unless it is sure to end the run.
    if (hash(Side.BASE).equals(hash(Side.PATCHED)) && nothingToFuzz(analysis.get())) {
      return;
    }
    CompletableFuture<Target> target = new CompletableFuture<>();
    try (KernelPair kernels = new KernelPair(configs, target, contextOptions())) {
      PatchFocus focus = analysis.get();
      if (nothingToFuzz(focus)) {
        return;
      }
      InferredDescriptions described = InferredDescriptions.of(plan, files(patched), focus);
      described.inferred().notices().forEach(recorder::notice);
      descriptions = described.all();
      kernels.context(Side.PATCHED).keepHooksAt(described.withDriverPoints(focus));
      kernels.context(Side.BASE).keepHooksAt(focus.removedCode().watchPoints());
      target.complete(described.target());
      Map<Path, List<Program>> known = new LinkedHashMap<>();
      plan.known()
          .forEach(file -> known.put(file, KnownReproducers.read(file, described.target())));
      if (!new Boot(kernels, findings, recorder).await(focus)) {
        return;
      }
      Fuzzing fuzzing = new Fuzzing(kernels, described, focus, findings, recorder, hash(Side.BASE));
      try (fuzzing) {
        for (Map.Entry<Path, List<Program>> each : known.entrySet()) {
          recorder.notice(
              "%s %s.".formatted(each.getKey(), fuzzing.checkKnown(each.getValue()).phrase()));
        }
        seeds.forEach(seed -> fuzzing.seed(KnownReproducers.parse(seed, described.target())));
        fuzz(kernels, fuzzing);
      } finally {
        described.addTo(findings);
        fuzzing
            .furthestPoint()
            .ifPresent(place ->
                recorder.notice(
                    "The nearest that a program came to the lines that did not run: " + place));
        recorder.measured(fuzzing.measure().withVmsStopped());
        save(fuzzing, true);
      }
    }
  }

  private void saveSetup() {
    try {
      RunSetup.of(plan.descriptions(), patched).save(plan.workdir());
      RunSetup.saveKconfig(plan.workdir(), Side.BASE, base.kernelObj());
      RunSetup.saveKconfig(plan.workdir(), Side.PATCHED, patched.kernelObj());
      RunSetup.saveModules(plan.workdir(), Side.BASE, base);
      RunSetup.saveModules(plan.workdir(), Side.PATCHED, patched);
    } catch (IOException e) {
      log.warn("cannot keep the set-up for later reruns: {}", e.getMessage());
    }
  }

  private ContextOptions contextOptions() {
    Series series = plan.series();
    List<String> changed =
        series == null || options.noTrim() || options.noAim()
            ? List.of()
            : series.changes().stream().map(FileChange::path).toList();
    return new ContextOptions(options.debug(), options.cold(), Caches.root(), changed);
  }

  private static KernelFiles files(KernelConfig config) {
    return new KernelFiles(config.kernelObj(), config.kernelSrc());
  }

  private PatchFocus analyse() {
    PatchFocus focus =
        PatchFocus.analyse(plan.series(), files(patched), files(base), patched.focusAreas());
    binaries.clear();
    focus.notices().forEach(recorder::notice);
    focus
        .disagreements()
        .forEach(how -> recorder.setupFault(SetupFault.Kind.BINARIES_DISAGREE, how));
    focus.series().ifPresent(recorder::patches);
    log.info(
        "aiming at {} coverage points in {} changed functions",
        focus.aim().targets().size(),
        focus.changedFunctions().size());
    return focus;
  }

  private boolean nothingToFuzz(PatchFocus focus) {
    if (options.force() || focus.identicalReason().isEmpty()) {
      return false;
    }
    String why = focus.identicalReason().get();
    recorder.notice("Nothing was fuzzed (-force overrides this): " + why);
    recorder.measured(
        new Measurements(Stats.NONE, PatchReach.unreached(focus), RunEvidence.NONE, List.of()));
    recorder.stopped(Stop.NOTHING_TO_FUZZ);
    return true;
  }

  private void fuzz(KernelPair kernels, Fuzzing fuzzing) throws InterruptedException {
    Double limit = options.timeSeconds();
    fuzzing.start();
    for (int tick = 1; limit == null || kernels.seconds() < limit; tick++) {
      try {
        Thread.sleep(TICK);
      } catch (InterruptedException e) {
        if (limit == null) { // This is the run's regular end.
          fuzzing.scanForLeaks();
        }
        throw e;
      }
      kernels.checkAlive();
      fuzzing.serve();
      recorder.measured(fuzzing.measure());
      if (options.failFast() && recorder.snapshot().result().verdict() == Verdict.REGRESSION) {
        recorder.stopped(Stop.FAIL_FAST);
        fuzzing.finishCurrent(GRACE);
        return;
      }
      if (tick % TICKS_BETWEEN_SAVES == 0) {
        save(fuzzing, false);
      }
    }
    fuzzing.finish(GRACE);
    recorder.stopped(Stop.TIME_UP);
  }

  private void save(Fuzzing fuzzing, boolean last) {
    boolean interrupted = Thread.interrupted();
    try {
      fuzzing.save(last);
      ResultFiles.write(plan.workdir(), recorder.snapshot());
    } catch (IOException | UserException e) {
      log.warn("cannot save the run so far: {}", e.getMessage());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private String hash(Side side) {
    return requireNonNull(hashes.get(side));
  }

  private static String sha256(KernelConfig config) {
    try {
      return new KernelModules(Caches.root()).digest(config);
    } catch (IOException e) {
      throw new UserException("cannot read " + config.vmlinux() + ": " + e.getMessage(), e);
    }
  }
}
