package syzdiff.app.campaign;

import com.google.common.collect.Sets;
import com.google.common.hash.Hashing;
import java.nio.file.Files;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.evidence.Retest;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Blame;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.Stats;
import syzdiff.app.text.UserFiles;
import syzdiff.app.verdict.Judgement;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.MachineReport;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Side;

/** Collects what is learnt during a run, and turns it into a result at any moment. Thread-safe. */
public final class Recorder {
  private static final Logger log = LoggerFactory.getLogger(Recorder.class);

  private final Plan plan;
  private final String started = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
  private final Timeline timeline = new Timeline();
  private final Set<String> notices = new CopyOnWriteArraySet<>();
  private final Map<Side, Provenance.KernelInfo> kernels = new ConcurrentHashMap<>();
  private final Map<String, String> configs = new ConcurrentSkipListMap<>();
  private final Provenance.@Nullable SeriesInfo seriesInfo;
  private volatile Supplier<List<Finding>> findings = List::of;
  private volatile Measurements measured = Measurements.NONE;
  private volatile List<RunDetails.Sample> samples = List.of();
  private volatile List<RunDetails.PatchText> patches = List.of();
  private volatile List<RunDetails.CallStatus> calls = List.of();
  private volatile List<String> missingDetectors = List.of();
  private volatile List<Blame> blame = List.of();
  private volatile List<Retest> retests = List.of();
  private final Set<SetupFault> setupFaults = new CopyOnWriteArraySet<>();
  private volatile Stop stop = Stop.RUNNING;
  private volatile @Nullable String failure;
  private volatile boolean finished;

  public Recorder(Plan plan) {
    this.plan = plan;
    Series series = plan.series();
    this.seriesInfo = series == null ? null : describe(series, plan.seriesBase());
    if (series != null) {
      patches(series);
      series.notices().forEach(this::notice);
      series.missing().forEach(place -> setupFault(SetupFault.Kind.MISSING_PATCH, place));
    }
  }

  private static Provenance.SeriesInfo describe(Series series, String base) {
    List<Provenance.PatchInfo> patches =
        series.patches().stream()
            .map(patch ->
                new Provenance.PatchInfo(
                    patch.subject(),
                    patch.messageId(),
                    Hashing.sha256().hashBytes(patch.diff()).toString(),
                    patch.author(),
                    patch.recipients()))
            .toList();
    return new Provenance.SeriesInfo(
        series.subject(), series.author(), series.messageId(), base, patches);
  }

  public Plan plan() {
    return plan;
  }

  /** Logs something that qualifies the verdict, once, and keeps it for the result. */
  public void notice(String text) {
    if (notices.add(text)) {
      log.warn("notice: {}", text);
    }
  }

  /** Notes what ended the run early. The first cause counts. */
  public synchronized void fail(String why) {
    if (failure == null) {
      failure = why;
    }
  }

  /** Notes why the fuzzing ended. The first cause counts. */
  @Internal
  public synchronized void stopped(Stop why) {
    if (stop == Stop.RUNNING) {
      stop = why;
    }
  }

  /**
   * Notes that a patch does not apply. One that goes on both kernels says nothing of the series.
   */
  @Internal
  public void rejected(String subject) {
    Series series = plan.series();
    if (series != null && series.patches().stream().anyMatch(p -> p.subject().equals(subject))) {
      setupFault(SetupFault.Kind.DOES_NOT_APPLY, subject);
    }
  }

  void setupFault(SetupFault.Kind kind, String detail) {
    setupFaults.add(new SetupFault(kind, detail));
  }

  public void findings(Findings ledger) {
    ledger.weighWith(finding -> Judgement.weighed(finding, List.copyOf(setupFaults)));
    findings = ledger::all;
  }

  public void blame(List<Blame> value) {
    blame = List.copyOf(value);
  }

  @Internal
  public void retests(List<Retest> value) {
    retests = List.copyOf(value);
  }

  public void finish() {
    finished = true;
  }

  void patches(Series series) {
    patches =
        series.patches().stream()
            .map(patch -> new RunDetails.PatchText(patch.subject(), patch.files()))
            .toList();
  }

  void kernel(Side side, KernelConfig config, String sha256) {
    kernels.put(
        side, new Provenance.KernelInfo(config.file().toAbsolutePath().toString(), "", sha256));
    // A config that came through a pipe cannot be read a second time.
    if (Files.isRegularFile(config.file())) {
      configs.put(side.label(), UserFiles.readText(config.file(), "the config"));
    }
  }

  void booted(Side side, MachineReport report) {
    kernels.computeIfPresent(
        side,
        (key, info) ->
            new Provenance.KernelInfo(info.config(), report.kernelVersion(), info.sha256()));
    if (side == Side.PATCHED) {
      missingDetectors = report.missingDetectors();
      EnabledCalls found = report.calls();
      calls =
          Sets.union(found.enabled(), found.disabled().keySet()).stream()
              .map(call -> new RunDetails.CallStatus(call.name(), found.disabled().get(call)))
              .sorted(Comparator.comparing(RunDetails.CallStatus::name))
              .toList();
    }
  }

  void measured(Measurements value) {
    measured = value;
    Stats stats = value.stats();
    samples =
        timeline.add(
            new RunDetails.Sample(
                stats.seconds(),
                value.coverage().reached(),
                stats.coverage(),
                stats.programs(),
                stats.basePrograms()));
  }

  public RunSnapshot snapshot() {
    Measurements now = measured;
    boolean done = finished;
    List<Finding> counted = new ArrayList<>();
    List<Finding> dismissed = new ArrayList<>();
    List<String> allNotices = new ArrayList<>(notices);
    Series series = plan.series();
    var acknowledgements =
        new Acknowledgements(series == null ? List.of() : series.patches(), blame);
    for (Finding finding : findings.get()) {
      Optional<String> acknowledged = acknowledgements.of(finding);
      acknowledged.ifPresent(allNotices::add);
      (acknowledged.isPresent() || plan.dismissals().dismisses(finding) ? dismissed : counted)
          .add(finding);
    }
    counted.forEach(finding -> plan.dismissals().notice(finding).ifPresent(allNotices::add));
    // A run that is killed must not leave an all-clear behind.
    Stop ending = failure != null ? Stop.FAILED : done ? stop : Stop.RUNNING;
    RunEvidence evidence =
        now.evidence()
            .plus(RunEvidence.of(ending, failure, List.copyOf(setupFaults)))
            .withRetests(
                retests.stream()
                    .filter(retest ->
                        dismissed.stream()
                            .noneMatch(finding -> finding.id().equals(retest.finding())))
                    .toList());
    Judgement judgement = Judgement.of(evidence, counted, now.coverage(), plan.options());
    Provenance provenance =
        new Provenance(
            Version.current(),
            started,
            plan.command(),
            plan.workdir().toString(),
            seriesInfo,
            kernels.getOrDefault(Side.BASE, Provenance.KernelInfo.UNKNOWN),
            kernels.getOrDefault(Side.PATCHED, Provenance.KernelInfo.UNKNOWN));
    return new RunSnapshot(
        new RunResult(
            RunResult.FORMAT,
            judgement.verdict(),
            judgement.reason(),
            done,
            judgement.findings(),
            dismissed,
            blame,
            now.coverage(),
            now.stats(),
            missingDetectors,
            allNotices,
            plan.options(),
            provenance,
            judgement.reasons(),
            evidence),
        new RunDetails(samples, now.vms(), calls, patches, new TreeMap<>(configs)));
  }
}
