package syzdiff.app.campaign;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.Stats;
import syzdiff.app.result.Verdict;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.cache.FileDigests;
import syzdiff.kernel.config.ConfigComparison;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.setup.SetupCheck;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;
import syzdiff.repro.finding.Findings;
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

  /** Checks the set-up, and throws a {@link UserException} that names the fix if it cannot work. */
  public Campaign(KernelConfig base, KernelConfig patched, Recorder recorder) {
    this.base = base;
    this.patched = patched;
    this.recorder = recorder;
    this.plan = recorder.plan();
    this.options = plan.options();
    Stream.of(base.notices(), patched.notices(), SetupCheck.brief(base, patched))
        .flatMap(List::stream)
        .forEach(recorder::notice);
    configs.put(Side.BASE, base);
    configs.put(Side.PATCHED, patched);
    configs.forEach((side, config) -> hashes.put(side, sha256(config.vmlinux())));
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

  public void run(Findings findings) throws InterruptedException {
    Target target = Descriptions.load(plan.descriptions());
    Map<Path, List<Program>> known = new LinkedHashMap<>();
    plan.known().forEach(file -> known.put(file, KnownReproducers.read(file, target)));
    // The analysis runs while the kernels boot, unless it is sure to end the run.
    if (hash(Side.BASE).equals(hash(Side.PATCHED)) && nothingToFuzz(analysis.get())) {
      return;
    }
    try (KernelPair kernels =
        new KernelPair(configs, target, new ContextOptions(options.debug(), options.cold()))) {
      PatchFocus focus = analysis.get();
      if (nothingToFuzz(focus) || !boot(kernels, findings)) {
        return;
      }
      Fuzzing fuzzing = new Fuzzing(kernels, target, focus, findings, recorder, hash(Side.BASE));
      try (fuzzing) {
        for (Map.Entry<Path, List<Program>> each : known.entrySet()) {
          recorder.notice(
              "%s %s.".formatted(each.getKey(), fuzzing.checkKnown(each.getValue()).phrase()));
        }
        fuzz(kernels, fuzzing);
      } finally {
        recorder.measured(fuzzing.measure());
        save(fuzzing, true);
      }
    }
  }

  private PatchFocus analyse() {
    PatchFocus focus =
        PatchFocus.analyse(
            plan.series(),
            new KernelFiles(patched.kernelObj(), patched.kernelSrc()),
            new KernelFiles(base.kernelObj(), base.kernelSrc()),
            patched.focusAreas());
    focus.notices().forEach(recorder::notice);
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
    CoverageSummary coverage = new PatchReach(focus, () -> 0).coverage(List.of());
    recorder.measured(
        new Measurements(
            Stats.NONE, coverage, coverage.shortfall(options.minCoverage()), why, List.of()));
    return true;
  }

  /** Returns false if only the patched kernel fails to boot, which is a finding. */
  private boolean boot(KernelPair kernels, Findings findings) throws InterruptedException {
    try {
      recorder.booted(Side.BASE, kernels.awaitReady(Side.BASE));
    } catch (BootException e) {
      throw new UserException(
          "the base kernel does not boot, so there is nothing to compare with: " + e.getMessage(),
          e);
    }
    try {
      recorder.booted(Side.PATCHED, kernels.awaitReady(Side.PATCHED));
      return true;
    } catch (BootException e) {
      // An oops outweighs other kernel options, which the patch itself may have brought.
      if (!ConfigComparison.bootAlike(base, patched)
          || (e.report().isEmpty() && !ConfigComparison.warnings(base, patched).isEmpty())) {
        throw new UserException(
            "the patched kernel does not boot, but its config differs from base's, so the patch may not be the cause: "
                + e.getMessage(),
            e);
      }
      Breakage.record(
          findings,
          "boot failure" + e.report().map(report -> ": " + report.title()).orElse(""),
          "The base kernel boots, and the patched kernel failed to on every try.",
          e.log(),
          kernels.seconds());
      return false;
    }
  }

  private void fuzz(KernelPair kernels, Fuzzing fuzzing) throws InterruptedException {
    Double limit = options.timeSeconds();
    fuzzing.start();
    for (int tick = 1; limit == null || kernels.seconds() < limit; tick++) {
      Thread.sleep(TICK);
      kernels.checkAlive();
      recorder.measured(fuzzing.measure());
      if (options.failFast() && recorder.snapshot().result().verdict() == Verdict.REGRESSION) {
        fuzzing.finishCurrent(GRACE);
        return;
      }
      if (tick % TICKS_BETWEEN_SAVES == 0) {
        save(fuzzing, false);
      }
    }
    fuzzing.finish(GRACE);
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

  private static String sha256(Path file) {
    try {
      return new FileDigests(Caches.root()).sha256(file);
    } catch (IOException e) {
      throw new UserException("cannot read " + file + ": " + e.getMessage(), e);
    }
  }
}
