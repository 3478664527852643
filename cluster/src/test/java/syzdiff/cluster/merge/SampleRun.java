package syzdiff.cluster.merge;

import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.RunTimes;
import syzdiff.app.evidence.SetupFault;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Blame;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.Stats;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.verdict.Judgement;
import syzdiff.kernel.context.Incident;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Frame;
import syzdiff.kernel.crash.Report;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;

/**
 * A made-up review of a patch with four changed lines. Unless it is told otherwise, it is clean.
 */
public final class SampleRun {
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, Attempt.Sightings> crashes = new HashMap<>();
  private Set<Integer> reached = Set.of(1, 2, 3);
  private Stats stats = new Stats(100, 400, 60, 90, 80, 10, 900, 5.0, 6.0, Map.of("probe", 100));
  private Optional<String> failure = Optional.empty();
  private final List<SetupFault> faults = new ArrayList<>();
  private final List<Incident> incidents = new ArrayList<>();
  private Stop stop = Stop.TIME_UP;
  private long programs = Options.DEFAULT_MIN_PROGRAMS;
  private boolean released;
  private boolean finished = true;
  private String base = "ba5e";

  public static Report report(String title) {
    String function = title.substring(title.lastIndexOf(' ') + 1);
    return new Report(
        title,
        List.of(),
        CrashKind.KASAN,
        false,
        List.of(Frame.of(function, 1), Frame.of("caller", 2)),
        "the report");
  }

  /** A crash with the evidence that its status implies, and changed code on its stack. */
  public SampleRun crash(String title, Status status) {
    return crash(title, status, true);
  }

  SampleRun crash(String title, Status status, boolean patchOnStack) {
    boolean onPatched = status != Status.BASE_ONLY;
    boolean onBase = status == Status.BASE_ONLY || status == Status.AFFECTS_BOTH;
    Finding.Builder finding =
        finding(title, status)
            .addCrashes(Side.PATCHED, onPatched ? 1 : 0)
            .addCrashes(Side.BASE, onBase ? 1 : 0);
    if (status == Status.PATCHED_ONLY) {
      finding.reproducer(reproducer("getpid()\n")).runs(Side.BASE, new Tally(0, 51, 2), 0);
    }
    findings.add(finding.addFiles(List.of("patched_report")).build());
    List<Report> seen = List.of(report(title));
    crashes.put(
        Finding.idOf(title),
        new Attempt.Sightings(
            onPatched ? seen : List.of(), onBase ? seen : List.of(), patchOnStack, false, false));
    return this;
  }

  /** The guest fell silent. */
  SampleRun silence(Status status) {
    Report report = Report.synthetic(CrashKind.NO_OUTPUT, "no output from test machine", "");
    crash(report.title(), status, false);
    List<Report> seen = List.of(report);
    boolean onBase = status == Status.BASE_ONLY;
    crashes.put(
        Finding.idOf(report.title()),
        new Attempt.Sightings(
            onBase ? List.of() : seen, onBase ? seen : List.of(), false, false, false));
    return this;
  }

  /** Nobody has found out whether the programs of its crashes run the patch. */
  SampleRun reachUnknown() {
    crashes.replaceAll(
        (id, seen) -> new Attempt.Sightings(seen.patched(), seen.base(), false, false, true));
    return this;
  }

  public SampleRun behaviourChange(String title) {
    findings.add(
        finding(title, Status.BEHAVIOUR_CHANGE).reproducer(reproducer("getuid()\n")).build());
    return this;
  }

  public SampleRun buildFailure() {
    findings.add(finding("build failure: cc1 was killed", Status.PATCHED_ONLY).build());
    stats = Stats.NONE;
    stop = Stop.BROKEN_KERNEL;
    programs = 0;
    return reaching();
  }

  private static Finding.Builder finding(String title, Status status) {
    return Finding.builder(title, 4).status(status, "So it seems.", 30.0);
  }

  private static Reproducer reproducer(String program) {
    return new Reproducer(program, "# {}", 1, Reproducer.Standalone.NONE);
  }

  SampleRun reaching(Integer... lines) {
    reached = Set.of(lines);
    return this;
  }

  SampleRun running(long programsInPatch) {
    programs = programsInPatch;
    return this;
  }

  SampleRun with(SetupFault fault) {
    faults.add(fault);
    return this;
  }

  SampleRun with(Incident onPatched) {
    incidents.add(onPatched);
    return this;
  }

  /** As a version wrote it that recorded no evidence. */
  public SampleRun released() {
    released = true;
    return this;
  }

  public SampleRun failing(String why) {
    failure = Optional.of(why);
    stop = Stop.FAILED;
    return this;
  }

  public SampleRun notApplying() {
    stats = Stats.NONE;
    programs = 0;
    return with(new SetupFault(SetupFault.Kind.DOES_NOT_APPLY, "first"))
        .reaching()
        .failing("the patch \"first\" does not apply");
  }

  public SampleRun unfinished() {
    finished = false;
    stop = Stop.RUNNING;
    return this;
  }

  public SampleRun interrupted() {
    stop = Stop.INTERRUPTED;
    return this;
  }

  public SampleRun onBase(String sha256) {
    base = sha256;
    return this;
  }

  public RunResult result() {
    List<LineCoverage> lines =
        IntStream.rangeClosed(1, 4)
            .mapToObj(line ->
                new LineCoverage(
                    line,
                    "code",
                    reached.contains(line)
                        ? PatchCoverage.State.REACHED
                        : PatchCoverage.State.NOT_REACHED,
                    null,
                    null,
                    null))
            .toList();
    CoverageSummary coverage =
        new CoverageSummary(
            reached.size(),
            lines.size(),
            List.of(new FileCoverage("fs/a.c", lines)),
            List.of(new FunctionCoverage("changed", true, !reached.isEmpty())),
            Map.of());
    RunEvidence evidence =
        new RunEvidence(
            stop,
            failure.orElse(null),
            "tcg",
            new RunTimes(5, 60, 0, 0),
            new Exercise(programs, programs, Map.of(), List.of()),
            faults,
            incidents,
            List.of(),
            List.of(),
            LeakScan.NOT_BUILT);
    Options options = new Options(1, 60.0, false, false, false, false, 0.5, 3, false, 0);
    Judgement ruling = Judgement.of(evidence, findings, coverage, options);
    var kernel = new Provenance.KernelInfo("base.cfg", "6.12", base);
    return new RunResult(
        RunResult.FORMAT,
        ruling.verdict(),
        ruling.reason(),
        finished,
        findings,
        List.of(),
        findings.stream().map(each -> new Blame(each.id(), 1, 2, "first", List.of())).toList(),
        coverage,
        stats,
        List.of(),
        released && stop == Stop.INTERRUPTED ? List.of(RunResult.INTERRUPTED) : List.of(),
        options,
        new Provenance("1", "2026-01-01T00:00:00Z", List.of(), "out", null, kernel, kernel),
        released ? List.of() : ruling.reasons(),
        released ? null : evidence);
  }

  /** Writes the workdir that such a review leaves. */
  public void writeTo(Path workdir) throws IOException {
    ResultFiles.write(workdir, new RunSnapshot(result(), RunDetails.NONE));
    for (Map.Entry<String, Attempt.Sightings> crash : crashes.entrySet()) {
      Path folder = workdir.resolve("crashes").resolve(crash.getKey());
      AtomicFiles.write(
          folder.resolve("facts.json"), new JsonMapper().writeValueAsBytes(crash.getValue()));
      AtomicFiles.write(folder.resolve("patched_report"), "the report");
    }
    AtomicFiles.write(
        RunSetup.kconfig(workdir, Side.PATCHED), "CONFIG_CC_VERSION_TEXT=\"gcc 12.2\"\n");
    AtomicFiles.write(workdir.resolve("learnt/corpus.db"), "what was learnt");
  }
}
