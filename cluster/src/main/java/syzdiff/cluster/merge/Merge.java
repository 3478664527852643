package syzdiff.cluster.merge;

import com.google.common.base.Preconditions;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.app.campaign.Ruling;
import syzdiff.app.report.Reports;
import syzdiff.app.result.Blame;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.Stats;
import syzdiff.app.result.Verdict;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.store.CrashFolders;
import syzdiff.cluster.job.BaseCrash;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** The result of a job, from all attempts of all its shards. */
public final class Merge {
  private final List<Attempt> attempts;
  private final Optional<String> failure;
  private final List<Claim> findings;
  private final List<Claim> dismissed;

  /** The attempts whose work is counted: the complete ones, if there are any. */
  private final List<Attempt> counted;

  /**
   * @param attempts at least one
   * @param known what earlier jobs saw on the same base kernel
   * @param failure why some shard has no complete attempt, if one has none
   */
  public Merge(List<Attempt> attempts, List<BaseCrash> known, Optional<String> failure) {
    List<Attempt> complete = attempts.stream().filter(Attempt::complete).toList();
    Preconditions.checkArgument(!complete.isEmpty() || failure.isPresent());
    this.attempts = attempts;
    this.failure = failure;
    this.counted = complete.isEmpty() ? List.of(attempts.getLast()) : complete;
    CrossCheck check = new CrossCheck(attempts, known);
    this.findings = check.merged(RunResult::findings);
    this.dismissed =
        check.merged(RunResult::dismissed).stream()
            .filter(claim -> findings.stream().noneMatch(claim::repeats))
            .toList();
  }

  /** Writes what a workdir would hold: the result, every report, and the findings' files. */
  public void writeTo(Path folder) throws IOException {
    for (Claim claim : Iterables.concat(findings, dismissed)) {
      String id = claim.finding().id();
      for (String name : claim.finding().files()) {
        Optional<Path> file =
            CrashFolders.locate(claim.source().folder(), id, name).filter(Files::exists);
        if (file.isPresent()) {
          AtomicFiles.write(
              CrashFolders.locate(folder, id, name).orElseThrow(), Files.readAllBytes(file.get()));
        }
      }
    }
    Reports.write(folder, new RunSnapshot(result(), counted.getFirst().snapshot().details()));
  }

  public RunResult result() {
    List<RunResult> results = Lists.transform(counted, Attempt::result);
    RunResult first = results.getFirst();
    CoverageSummary coverage = Totals.coverage(results);
    Stats stats = Totals.stats(results);
    List<Finding> all = findings.stream().map(Claim::finding).toList();
    Ruling ruling =
        Ruling.of(all, failure, shortfall(results, coverage, stats), allClear(coverage));
    return new RunResult(
        RunResult.FORMAT,
        ruling.verdict(),
        ruling.reason(),
        true,
        all,
        dismissed.stream().map(Claim::finding).toList(),
        blame(),
        coverage,
        stats,
        results.stream().flatMap(each -> each.missingDetectors().stream()).distinct().toList(),
        notices(),
        first.options(),
        first.provenance());
  }

  private static Optional<String> shortfall(
      List<RunResult> results, CoverageSummary coverage, Stats stats) {
    Optional<String> unexplained =
        results.stream().filter(Merge::hasOwnDoubt).map(RunResult::reason).findFirst();
    if (unexplained.isPresent()) {
      return unexplained;
    }
    if (stats.programs() > 0 && stats.compared() == 0) {
      return Optional.of("no program has run on both kernels");
    }
    return coverage.shortfall(
        results.stream().mapToDouble(each -> each.options().minCoverage()).max().orElseThrow());
  }

  /** Whether a shard asks for attention over something that merging cannot make up for. */
  private static boolean hasOwnDoubt(RunResult result) {
    Optional<String> gap = result.patchCoverage().shortfall(result.options().minCoverage());
    Ruling explained = Ruling.of(result.findings(), Optional.empty(), gap, "clean");
    return result.verdict() == Verdict.ATTENTION && !explained.reason().equals(result.reason());
  }

  private String allClear(CoverageSummary coverage) {
    RunResult first = counted.getFirst().result();
    if (first.verdict() == Verdict.CLEAN && (counted.size() == 1 || coverage.reachable() == 0)) {
      return first.reason();
    }
    return "nothing points at the patch, and %d of its %d reachable lines ran"
        .formatted(coverage.reached(), coverage.reachable());
  }

  private List<Blame> blame() {
    return findings.stream()
        .map(Claim::finding)
        .filter(finding -> finding.status() == Status.PATCHED_ONLY)
        .flatMap(finding ->
            attempts.stream()
                .flatMap(attempt -> attempt.result().blame().stream())
                .filter(blame -> blame.finding().equals(finding.id()))
                .limit(1))
        .toList();
  }

  private List<String> notices() {
    Set<String> notices = new LinkedHashSet<>();
    counted.forEach(attempt -> notices.addAll(attempt.result().notices()));
    failure.ifPresent(notices::add);
    if (counted.size() > 1) {
      notices.add(
          "This joins the results of %d shards. The charts and the seed are those of %s."
              .formatted(counted.size(), counted.getFirst().name()));
    }
    if (counted.stream().map(each -> each.result().provenance().base().sha256()).distinct().count()
        > 1) {
      notices.add("The shards' base kernels are not the same build.");
    }
    List<String> partial =
        attempts.stream().filter(each -> !each.complete()).map(Attempt::name).toList();
    if (!partial.isEmpty()) {
      notices.add("Ended early, with findings still counted: " + String.join(", ", partial) + ".");
    }
    return List.copyOf(notices);
  }
}
