package syzdiff.app.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.app.evidence.Check;
import syzdiff.app.evidence.Checks;
import syzdiff.app.evidence.Exercise;
import syzdiff.app.evidence.LeakScan;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.RunTimes;
import syzdiff.app.evidence.Stop;
import syzdiff.app.result.Blame;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunDetails;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.app.result.Stats;
import syzdiff.app.verdict.Judgement;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;

/**
 * A made-up run of four patches to one file. The first adds the same text at lines 11 and 31. The
 * second moves both down by 20, so that one lands on the other's number. The third renames the
 * file, and the fourth replaces a line of the first and removes a check.
 */
final class SampleSeries {
  private static final List<String> DIFFS =
      List.of(
          """
          --- a/fs/old.c
          +++ b/fs/old.c
          @@ -10,2 +10,3 @@ int first(int a)
           \tif (a < 0)
          +\t\treturn -EINVAL;
           \twork(a);
          @@ -29,2 +30,4 @@ int second(int b)
           \tif (b < 0)
          +\t\treturn -EINVAL;
          +\tdraft(b);
           \twork(b);
          """,
          "--- a/fs/old.c\n+++ b/fs/old.c\n@@ -1,1 +1,21 @@\n /* Top. */\n"
              + IntStream.range(0, 20)
                  .mapToObj(n -> "+/* Remark " + n + ". */\n")
                  .collect(Collectors.joining()),
          """
          diff --git a/fs/old.c b/fs/new.c
          similarity index 100%
          rename from fs/old.c
          rename to fs/new.c
          """,
          """
          --- a/fs/new.c
          +++ b/fs/new.c
          @@ -52,4 +52,3 @@ int second(int b)
          -\tdraft(b);
          +\tfinish(b);
           \twork(b);
          -\tif (b > LIMIT) return -E2BIG;
           \treturn 0;
          """);

  /** The line that no program reached, as numbered after the last patch. */
  private static final int UNREACHED = 31;

  static final Finding BUG =
      SampleRuns.finding("WARNING in second", Status.PATCHED_ONLY).toBuilder()
          .frames(
              List.of(
                  new StackFrame("helper", "lib/helper.c", 7, true, false),
                  new StackFrame("second", "fs/new.c", 52, false, true),
                  new StackFrame("first", "fs/new.c", 45, false, true)))
          .addFiles(List.of("repro.prog", "repro.c"))
          .build();

  private SampleSeries() {}

  static RunSnapshot run(Path workdir, List<Finding> findings) {
    List<Patch> patches =
        IntStream.range(0, DIFFS.size())
            .mapToObj(n -> PatchReader.parse("step " + (n + 1), DIFFS.get(n).getBytes(UTF_8)))
            .map(one -> one.patches().getFirst())
            .toList();
    List<LineCoverage> lines =
        Series.of(patches).changedLines().get("fs/new.c").stream()
            .map(SampleSeries::cover)
            .toList();
    PatchCoverage all = new PatchCoverage(List.of(new FileCoverage("fs/new.c", lines)), List.of());
    var coverage =
        new CoverageSummary(
            all.reached(), all.reachable(), all.files(), List.of(), Map.of("p1", "getpid()\n"));
    RunResult sample = SampleRuns.regression(workdir).result();
    RunEvidence evidence = evidence();
    Judgement judgement = Judgement.of(evidence, findings, coverage, sample.options());
    var series =
        new Provenance.SeriesInfo(
            "step 1",
            "",
            "",
            "v6.12",
            patches.stream()
                .map(each -> new Provenance.PatchInfo(each.subject(), "", ""))
                .toList());
    Provenance.KernelInfo kernel = sample.provenance().base();
    return new RunSnapshot(
        new RunResult(
            RunResult.FORMAT,
            judgement.verdict(),
            judgement.reason(),
            true,
            findings,
            List.of(),
            findings.stream().map(each -> new Blame(each.id(), 4, 4, "step 4", List.of())).toList(),
            coverage,
            new Stats(4900, 9000, 60, 4000, 4000, 10, 900, 5.0, 6.0, Map.of("explore", 4950)),
            List.of(),
            List.of(),
            sample.options(),
            new Provenance("1", "", List.of(), workdir.toString(), series, kernel, kernel),
            judgement.reasons(),
            evidence),
        new RunDetails(
            List.of(
                new RunDetails.Sample(1, 0, 10, 100, 90),
                new RunDetails.Sample(2, 1, 20, 200, 190)),
            List.of(
                new RunDetails.VmRow("patched", "patched-0", "fuzzing", 5000, 1),
                new RunDetails.VmRow("base", "base-0", "fuzzing", 4000, 1)),
            List.of(
                new RunDetails.CallStatus("getpid", null),
                new RunDetails.CallStatus("ioctl$KVM_RUN", "No /dev/kvm"),
                new RunDetails.CallStatus("ioctl$FIONREAD", null)),
            patches.stream()
                .map(each -> new RunDetails.PatchText(each.subject(), each.files()))
                .toList(),
            Map.of()));
  }

  private static LineCoverage cover(ChangedLine line) {
    if (line.line() == UNREACHED) {
      return new LineCoverage(
          line.line(), line.text(), State.NOT_REACHED, null, null, "no program entered first");
    }
    return line.text().startsWith("/*")
        ? new LineCoverage(line.line(), line.text(), State.NOT_CODE, null, null, null)
        : new LineCoverage(line.line(), line.text(), State.REACHED, "p1", null, null);
  }

  private static RunEvidence evidence() {
    var check =
        new RemovedLine(
            "fs/old.c",
            31,
            "\tif (b > LIMIT) return -E2BIG;",
            State.NOT_REACHED,
            null,
            true,
            "needs an input for which b > LIMIT");
    return new RunEvidence(
            Stop.TIME_UP,
            null,
            "tcg",
            RunTimes.NONE,
            new Exercise(4000, 4000, Map.of(), List.of(check)),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            LeakScan.NOT_BUILT)
        .withChecks(Checks.NONE.with(Check.RETURN_VALUES, 4000));
  }
}
