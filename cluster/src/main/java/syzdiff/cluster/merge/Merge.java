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
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.evidence.Stop;
import syzdiff.app.report.Reports;
import syzdiff.app.result.Blame;
import syzdiff.app.result.CoverageSummary;
import syzdiff.app.result.Options;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.saved.RunSetup;
import syzdiff.app.store.AtomicFiles;
import syzdiff.app.store.CrashFolders;
import syzdiff.app.verdict.Judgement;
import syzdiff.app.verdict.ReleasedResults;
import syzdiff.cluster.job.BaseCrash;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

/**
 * The result of a job, from all attempts of all its shards. This joins their findings, coverage and
 * evidence, and {@link Judgement} decides as it does for one run.
 */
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
    // The mail names the compiler and attaches the config, which it finds there.
    for (Side side : Side.values()) {
      Path kconfig = RunSetup.kconfig(reporter().folder(), side);
      if (Files.exists(kconfig)) {
        AtomicFiles.write(RunSetup.kconfig(folder, side), Files.readAllBytes(kconfig));
      }
    }
    Reports.write(folder, new RunSnapshot(result(), counted.getFirst().snapshot().details()));
  }

  /** The attempt that saw the first finding. */
  private Attempt reporter() {
    return findings.isEmpty() ? counted.getFirst() : findings.getFirst().source();
  }

  public RunResult result() {
    List<RunResult> results = Lists.transform(counted, Attempt::result);
    CoverageSummary coverage = Totals.coverage(results);
    Options options = Totals.options(results);
    RunEvidence evidence = evidence();
    Judgement judgement =
        Judgement.of(evidence, findings.stream().map(Claim::finding).toList(), coverage, options);
    return new RunResult(
        RunResult.FORMAT,
        judgement.verdict(),
        judgement.reason(),
        true,
        judgement.findings(),
        dismissed.stream().map(Claim::finding).toList(),
        blame(judgement.findings()),
        coverage,
        Totals.stats(results),
        results.stream().flatMap(each -> each.missingDetectors().stream()).distinct().toList(),
        notices(),
        options,
        results.getFirst().provenance(),
        judgement.reasons(),
        evidence);
  }

  /** An attempt that is not counted still adds its doubts, and a lost shard adds its loss. */
  private RunEvidence evidence() {
    RunEvidence sum =
        failure.map(why -> RunEvidence.of(Stop.FAILED, why, List.of())).orElse(RunEvidence.NONE);
    for (Attempt attempt : attempts) {
      RunEvidence own = ReleasedResults.evidenceOf(attempt.result());
      sum = sum.plus(counted.contains(attempt) ? own : own.doubts());
    }
    return sum;
  }

  private List<Blame> blame(List<Finding> judged) {
    return judged.stream()
        .filter(finding ->
            finding.status() == Status.PATCHED_ONLY || finding.status() == Status.BEHAVIOUR_CHANGE)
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
