package syzdiff.cluster.merge;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.repro.finding.Evidence;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;

/** A finding, with the attempt whose folder has its files. */
record Claim(Attempt source, Finding finding) {
  /** The most serious first, and of those the one that is best worked out. */
  static final Comparator<Claim> ORDER =
      Comparator.comparing((Claim claim) -> claim.finding().status())
          .thenComparing(claim -> claim.finding().reproducer() == null)
          .thenComparing(claim -> !claim.source().complete());

  Claim ruled(Status status, String reason) {
    double seconds = source.result().stats().seconds();
    return new Claim(source, finding.toBuilder().status(status, reason, seconds).build());
  }

  /** Two findings of one attempt stay apart, as that attempt left them. */
  boolean repeats(Claim other) {
    return finding.id().equals(other.finding.id())
        || (!source.name().equals(other.source.name())
            && !Collections.disjoint(titles(), other.titles()));
  }

  /** This claim, with the other's titles and its counts from fuzzing. */
  Claim absorb(Claim other) {
    Finding.Builder sum = finding.toBuilder().addTitles(other.titles());
    for (Side side : Side.values()) {
      Evidence ours = finding.on(side);
      Evidence theirs = other.finding.on(side);
      sum.evidence(
          side,
          ours.withCrashes(ours.crashes() + theirs.crashes())
              .withExposure(ours.exposure().plus(theirs.exposure())));
    }
    return new Claim(source, sum.build());
  }

  private List<String> titles() {
    return Stream.concat(Stream.of(finding.title()), finding.otherTitles().stream()).toList();
  }
}
