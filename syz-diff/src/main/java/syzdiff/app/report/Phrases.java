package syzdiff.app.report;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.app.evidence.BugKind;
import syzdiff.app.evidence.Checks;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.result.Blame;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Stats;
import syzdiff.app.result.Verdict;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.repro.finding.Evidence;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;

/** The sentences that all forms of a result share. They quote untrusted text, unescaped. */
final class Phrases {
  private static final int MAX_GAPS = 10;

  private Phrases() {}

  static Optional<String> blame(RunResult result, Finding finding) {
    return result.blame().stream()
        .filter(blame -> blame.finding().equals(finding.id()) && blame.of() > 1)
        .findFirst()
        .map(Phrases::blame);
  }

  private static String blame(Blame blame) {
    String text =
        "It comes with patch %d/%d: %s".formatted(blame.patch(), blame.of(), blame.subject());
    return blame.skipped().isEmpty()
        ? text
        : text
            + " (or with patch "
            + Joiner.on(" or ").join(blame.skipped())
            + ", which could not be tested)";
  }

  /** The finding's reason, its counts and its blame. */
  static List<String> evidence(RunResult result, Finding finding) {
    List<String> lines = new ArrayList<>(List.of(finding.reason()));
    blame(result, finding).ifPresent(lines::add);
    for (Side side : Side.values()) {
      Evidence evidence = finding.on(side);
      if (!evidence.equals(Evidence.NONE)) {
        lines.add("On " + side.label() + ": " + counts(evidence) + ".");
      }
    }
    return lines;
  }

  private static String counts(Evidence evidence) {
    String fuzzing =
        "seen %s in %s"
            .formatted(
                count(evidence.crashes(), "time"),
                count(evidence.exposure().programs(), "program"));
    Tally tally = evidence.reproducer();
    return tally.runs() == 0
        ? fuzzing
        : fuzzing
            + "; the reproducer showed it in %d of %s"
                .formatted(tally.crashes(), count(tally.runs(), "run"));
  }

  /** What became of an earlier version's findings, a line for each. */
  static List<String> retests(RunResult result) {
    RunEvidence evidence = result.evidence();
    return evidence == null
        ? List.of()
        : evidence.retests().stream()
            .map(retest ->
                "%s: %s (%s)".formatted(retest.outcome().words(), retest.title(), retest.detail()))
            .toList();
  }

  /**
   * The command that runs a finding's reproducer again, if it has one.
   *
   * @param workdir as the reader's shell should see it
   */
  static Optional<String> rerun(String workdir, Finding finding) {
    String side = finding.status() == Status.BASE_ONLY ? " -base" : "";
    return Optional.ofNullable(finding.reproducer())
        .map(
            unused -> "syz-diff rerun %s %.8s%s".formatted(shellWord(workdir), finding.id(), side));
  }

  static String shellWord(String text) {
    return text.matches("[\\w./+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  static List<String> callTable(Finding finding) {
    return finding.calls().stream()
        .map(row ->
            row.differs()
                ? "! %s  # patched: %s; base: %s".formatted(row.call(), row.patched(), row.base())
                : "  %s  # %s".formatted(row.call(), row.patched()))
        .toList();
  }

  static List<String> stack(Finding finding, int limit) {
    return finding.frames().stream()
        .limit(limit)
        .map(frame ->
            (frame.touched() ? "* " : "  ")
                + frame.function()
                + (frame.file() == null ? "" : " " + frame.file() + ":" + frame.line())
                + (frame.inlined() ? " [inline]" : ""))
        .toList();
  }

  static String work(RunResult result) {
    CoverageSummary coverage = result.patchCoverage();
    Stats stats = result.stats();
    String lines =
        coverage.files().isEmpty()
            ? ""
            : "%d of %s ran. "
                .formatted(
                    coverage.reached(), count(coverage.reachable(), "reachable changed line"));
    RunEvidence evidence = result.evidence();
    String exercise =
        evidence == null || coverage.reachable() == 0
            ? ""
            : " %d ran the changed code.".formatted(evidence.exercise().programs());
    return lines
        + "%s on patched and %d on base, in %.0f s."
            .formatted(count(stats.programs(), "program"), stats.basePrograms(), stats.seconds())
        + exercise;
  }

  /** The changed lines that did not run, file by file. */
  static List<String> gaps(RunResult result) {
    List<String> gaps = new ArrayList<>();
    for (PatchCoverage.FileCoverage file : result.patchCoverage().files()) {
      Map<String, List<Integer>> byReason = new LinkedHashMap<>();
      for (PatchCoverage.LineCoverage line : file.lines()) {
        gap(line)
            .ifPresent(
                why -> byReason.computeIfAbsent(why, key -> new ArrayList<>()).add(line.line()));
      }
      byReason.forEach(
          (why, lines) -> gaps.add(file.path() + ":" + abridged(lines, ",") + " " + why));
    }
    if (result.evidence() != null) {
      result.evidence().exercise().removed().stream()
          .filter(RemovedLine::required)
          .forEach(line ->
              gaps.add(
                  "%s:%d of base, a check that the patch removes or changes, was %s"
                      .formatted(
                          line.path(),
                          line.line(),
                          line.state() == PatchCoverage.State.REACHED
                              ? "taken"
                              : "not seen to be taken")));
    }
    return gaps.size() <= MAX_GAPS
        ? gaps
        : Stream.concat(
                gaps.stream().limit(MAX_GAPS),
                Stream.of("and " + (gaps.size() - MAX_GAPS) + " more"))
            .toList();
  }

  /** Why a line did not run; empty if it did, or is no code. */
  static Optional<String> gap(PatchCoverage.LineCoverage line) {
    return switch (line.state()) {
      case REACHED, NOT_CODE -> Optional.empty();
      case NOT_REACHED -> Optional.of("not reached");
      case NOT_INSTRUMENTED -> Optional.of("not instrumented");
      case NOT_BUILT ->
          Optional.of("not built" + (line.option() == null ? "" : ", needs " + line.option()));
    };
  }

  /** What the verdict rests on, and what it cannot speak for. */
  static List<String> caveats(RunResult result) {
    List<String> lines = new ArrayList<>();
    Provenance.SeriesInfo series = result.provenance().series();
    if (series != null && !series.base().isEmpty()) {
      lines.add("Base: " + series.base());
    }
    if (result.evidence() != null && result.stats().programs() > 0) {
      lines.addAll(checks(result.evidence().checks()));
    }
    if (!result.missingDetectors().isEmpty()) {
      lines.add(
          "The kernel could not detect: " + String.join("; ", result.missingDetectors()) + ".");
    }
    if (!result.dismissed().isEmpty()) {
      lines.add(
          "Dismissed: " + abridged(Lists.transform(result.dismissed(), Finding::title), "; "));
    }
    CoverageSummary coverage = result.patchCoverage();
    if (coverage.reached() < coverage.reachable()
        && result.findings().stream()
            .anyMatch(finding -> !finding.frames().isEmpty() && finding.patched().crashes() > 0)) {
      lines.add(
          "A crash can lose its program's coverage, so more lines may have run than are counted.");
    }
    if (result.evidence() != null) {
      long far =
          result.evidence().mismatches().stream().filter(each -> !each.inChangedCode()).count();
      if (far > 0) {
        lines.add(
            "Not checked: %s in programs that ran no changed code."
                .formatted(count(far, "differing answer")));
      }
    }
    lines.addAll(result.notices());
    if (result.verdict() == Verdict.ATTENTION) {
      result
          .reasons()
          .forEach(reason -> lines.add(("Open: " + reason.text() + " " + reason.advice()).strip()));
    }
    return lines;
  }

  static List<String> checks(Checks checks) {
    List<String> lines = new ArrayList<>();
    if (!checks.ran().isEmpty()) {
      lines.add(
          checks.ran().stream()
              .map(count -> "%s (%d)".formatted(count.check().phrase(), count.programs()))
              .collect(
                  Collectors.joining(
                      ", ", "Checked, in programs that ran the changed code: ", ".")));
    }
    if (!checks.unseen().isEmpty()) {
      lines.add(
          checks.unseen().stream()
              .map(BugKind::phrase)
              .collect(Collectors.joining("; ", "This run could not see: ", ".")));
    }
    return lines;
  }

  private static String abridged(List<?> items, String separator) {
    return Joiner.on(separator).join(items.subList(0, Math.min(items.size(), MAX_GAPS)))
        + (items.size() > MAX_GAPS ? separator + "..." : "");
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }
}
