package syzdiff.cluster.merge;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import syzdiff.app.result.RunResult;
import syzdiff.cluster.job.BaseCrash;
import syzdiff.kernel.crash.BugMatcher;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** Weighs each attempt's findings against what the other attempts, and earlier jobs, have seen. */
record CrossCheck(List<Attempt> attempts, List<BaseCrash> known) {
  /** The findings of all attempts, each bug once, the most serious first. */
  List<Claim> merged(Function<RunResult, List<Finding>> which) {
    List<Claim> claims = new ArrayList<>();
    for (Attempt attempt : attempts) {
      which
          .apply(attempt.result())
          .forEach(finding -> claims.add(weigh(settle(new Claim(attempt, finding)))));
    }
    claims.sort(Claim.ORDER);
    List<Claim> kept = new ArrayList<>();
    for (Claim claim : claims) {
      int same = Iterables.indexOf(kept, claim::repeats);
      if (same < 0) {
        kept.add(claim);
      } else {
        kept.set(same, kept.get(same).absorb(claim));
      }
    }
    return kept;
  }

  /** Nobody is going to finish what an attempt left in progress. */
  private static Claim settle(Claim claim) {
    Finding finding = claim.finding();
    if (finding.status() != Status.IN_PROGRESS) {
      return claim;
    }
    return finding.patched().crashes() == 0 && finding.base().crashes() > 0
        ? claim.ruled(Status.BASE_ONLY, "Seen on base only, in a run that ended early.")
        : claim.ruled(
            Status.SUSPECTED,
            "Seen on the patched kernel in %s, which ended before it was decided."
                .formatted(claim.source().name()));
  }

  private Claim weigh(Claim claim) {
    return switch (claim.finding().status()) {
      case PATCHED_ONLY -> weighAccusation(claim);
      case SUSPECTED -> weighSuspicion(claim);
      case BEHAVIOUR_CHANGE, IN_PROGRESS, AFFECTS_BOTH, BASE_ONLY -> claim;
    };
  }

  /** Base survived its check, so other evidence can withdraw the accusation but never clear it. */
  private Claim weighAccusation(Claim claim) {
    Finding finding = claim.finding();
    if (Attempt.isBreakage(finding)) {
      // That can also be the fault of one machine.
      Optional<Attempt> working = others(claim).filter(Attempt::hasWorkingKernel).findFirst();
      if (working.isPresent()) {
        return claim.ruled(
            Status.SUSPECTED,
            "It happened in %s, but not in %s, with the same patches."
                .formatted(claim.source().name(), working.get().name()));
      }
    }
    return witness(claim)
        .map(where ->
            claim.ruled(
                Status.SUSPECTED,
                "Base survived %d runs of its reproducer, but showed a like crash in %s."
                    .formatted(finding.base().reproducer().runs(), where)))
        .orElse(claim);
  }

  private Claim weighSuspicion(Claim claim) {
    Finding finding = claim.finding();
    Optional<String> where = witness(claim);
    if (where.isEmpty()) {
      return claim;
    }
    return finding.reproducer() == null && claim.source().avoidsPatch(finding)
        ? claim.ruled(
            Status.AFFECTS_BOTH,
            "Base showed it in %s, and no changed code is on its stack.".formatted(where.get()))
        : claim.ruled(
            Status.SUSPECTED,
            "%s Base showed a like crash in %s.".formatted(finding.reason(), where.get()));
  }

  /** Where else base has shown this bug, if it has. */
  private Optional<String> witness(Claim claim) {
    List<Report> ours = claim.source().patchedReports(claim.finding());
    Predicate<Report> same =
        base -> ours.stream().anyMatch(report -> BugMatcher.same(report, base, Map.of()));
    return Stream.concat(
            others(claim)
                .filter(other -> other.baseCrashes().stream().anyMatch(same))
                .map(Attempt::name),
            known.stream()
                .filter(crash -> same.test(crash.report()))
                .map(crash -> "job " + crash.job()))
        .findFirst();
  }

  private Stream<Attempt> others(Claim claim) {
    return attempts.stream().filter(other -> !other.name().equals(claim.source().name()));
  }
}
