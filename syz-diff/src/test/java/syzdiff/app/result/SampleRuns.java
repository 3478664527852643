package syzdiff.app.result;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import syzdiff.app.campaign.Ruling;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.repro.finding.Evidence;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;

/** Made-up runs whose untrusted fields all carry markup. */
public final class SampleRuns {
  public static final String HOSTILE =
      "</script><img src=x onerror=\"window.hacked=1\"> ``` | [a](b) @all \033[2J ]]> \u00e9";

  private SampleRuns() {}

  public static Finding finding(String title, Status status) {
    Exposure exposure = new Exposure(5000, 60);
    return Finding.builder(title, 4)
        .status(status, "Base survived the reproducer.", 30.0)
        .evidence(Side.PATCHED, new Evidence(3, exposure, new Tally(5, 5, 1), 0))
        .evidence(Side.BASE, new Evidence(0, exposure, new Tally(0, 51, 2), 8))
        .frames(
            List.of(
                new StackFrame("helper", "lib/helper.c", 7, true, false),
                new StackFrame("changed", "fs/a b.c", 12, false, true)))
        .reproducer(
            new Reproducer(
                "write(0x3, '" + HOSTILE.repeat(3) + "')\n",
                "# {}",
                1,
                Reproducer.Standalone.CONFIRMED))
        .addFiles(List.of("patched_report"))
        .build();
  }

  public static RunSnapshot regression(Path workdir) {
    return run(workdir, List.of(finding("WARNING in " + HOSTILE, Status.PATCHED_ONLY)), 1, 3, true);
  }

  /** A series of three patches; the second adds {@code files} files of {@code lines} lines. */
  public static RunSnapshot run(
      Path workdir, List<Finding> findings, int files, int lines, boolean finished) {
    List<FileChange> changes = new ArrayList<>();
    List<PatchCoverage.FileCoverage> coverage = new ArrayList<>();
    for (int file = 0; file < files; file++) {
      List<HunkLine> added = new ArrayList<>();
      List<PatchCoverage.LineCoverage> states = new ArrayList<>();
      for (int line = 1; line <= lines; line++) {
        added.add(new HunkLine(HunkLine.Kind.ADDED, HOSTILE + line));
        states.add(
            line == 1
                ? new PatchCoverage.LineCoverage(
                    line, HOSTILE + line, PatchCoverage.State.REACHED, "p1", null, null)
                : new PatchCoverage.LineCoverage(
                    line, HOSTILE + line, PatchCoverage.State.NOT_BUILT, null, "CONFIG_X", null));
      }
      String path = "fs/file" + file + ".c";
      changes.add(
          new FileChange(null, path, false, false, List.of(new Hunk(1, 1, HOSTILE, added))));
      coverage.add(new PatchCoverage.FileCoverage(path, states));
    }
    List<Provenance.PatchInfo> patches =
        IntStream.rangeClosed(1, 3)
            .mapToObj(n ->
                new Provenance.PatchInfo(
                    "patch " + n,
                    "<" + n + "@example.invalid>",
                    "00",
                    "Author <author" + n + "@example.invalid>",
                    List.of("list" + n + "@example.invalid", "x\nBcc: y@example.invalid")))
            .toList();
    var series =
        new Provenance.SeriesInfo(
            "[PATCH 0/3] " + HOSTILE + "\r\nBcc: x@example.invalid",
            "<sender@example.invalid>",
            "<0@example.invalid>",
            "v6.12",
            patches);
    var kernel = new Provenance.KernelInfo("/configs/it's.cfg", "Linux 6.12", "00");
    Ruling ruling = Ruling.of(findings, Optional.empty(), Optional.empty(), "all is well");
    List<Blame> blame =
        findings.stream()
            .limit(1)
            .map(f -> new Blame(f.id(), 2, 3, "Fixes: " + HOSTILE, List.of()))
            .toList();
    return new RunSnapshot(
        new RunResult(
            RunResult.FORMAT,
            ruling.verdict(),
            ruling.reason(),
            finished,
            findings,
            List.of(),
            blame,
            new CoverageSummary(files, files, coverage, List.of(), Map.of("p1", "getpid()\n")),
            new Stats(5000, 20000, 60, 4900, 4800, 100, 9000, 5.0, 6.0, Map.of("explore", 5000)),
            List.of("data races"),
            List.of("Acked-by: " + HOSTILE),
            new Options(1, 60.0, false, false, false, false, 0.5, 3, false, 0),
            new Provenance(
                "1",
                "2026-01-01T00:00:00Z",
                List.of("review"),
                workdir.toString(),
                series,
                kernel,
                kernel)),
        new RunDetails(
            List.of(
                new RunDetails.Sample(1, 0, 10, 100, 90),
                new RunDetails.Sample(2, 1, 20, 200, 190)),
            List.of(new RunDetails.VmRow("base", "base-0", "fuzzing", 190, 1)),
            List.of(
                new RunDetails.CallStatus("getpid", null),
                new RunDetails.CallStatus("bpf", HOSTILE)),
            List.of(new RunDetails.PatchText(HOSTILE, changes)),
            Map.of("base", HOSTILE)));
  }

  public static RunResult with(RunResult result, List<Reason> reasons, RunEvidence evidence) {
    return new RunResult(
        result.format(),
        result.verdict(),
        result.reason(),
        result.finished(),
        result.findings(),
        result.dismissed(),
        result.blame(),
        result.patchCoverage(),
        result.stats(),
        result.missingDetectors(),
        result.notices(),
        result.options(),
        result.provenance(),
        reasons,
        evidence);
  }
}
