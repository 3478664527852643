package syzdiff.repro.behaviour;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import syzdiff.executor.csource.CReproducer;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.lab.Recipe;

/** The confirmed behaviour changes, and their findings. Thread-safe. */
final class Changes {
  private static final String THROUGH_PATCH = ", through changed code.";
  private static final int NAMED_CALLS = 3;

  private final Lab lab;

  /** From each group's title to its finding's id. */
  private final Map<String, String> findingIds = new ConcurrentHashMap<>();

  /** Sightings that the findings do not count yet: fuzzing must not wait for the disk. */
  private final Map<String, Integer> uncounted = new ConcurrentHashMap<>();

  Changes(Lab lab) {
    this.lab = lab;
    for (Finding finding : lab.findings().all()) {
      if (finding.status() == Status.BEHAVIOUR_CHANGE) {
        findingIds.put(finding.title(), finding.id());
        finding.otherTitles().forEach(title -> findingIds.put(title, finding.id()));
      }
    }
  }

  /** Counts a difference towards its finding, if it has one. */
  boolean countIfKnown(Difference difference) {
    String id = findingIds.get(difference.title());
    if (id != null) {
      uncounted.merge(id, 1, Integer::sum);
    }
    return id != null;
  }

  /** The finding in which changed code gives the same pair of endings to some other call. */
  Optional<Finding> withPairOf(Difference difference) {
    return lab.findings().all().stream()
        .filter(f -> f.status() == Status.BEHAVIOUR_CHANGE && f.reason().endsWith(THROUGH_PATCH))
        .filter(f -> f.title().endsWith(": " + difference.pair()))
        .findFirst();
  }

  void add(Confirmation.Confirmed change, double firstSeenSeconds) {
    Difference difference = change.difference();
    String title = difference.title();
    Optional<Finding> host = change.reachesPatch() ? withPairOf(difference) : Optional.empty();
    if (host.isPresent()) {
      lab.findings()
          .update(host.get().id(), f -> f.addTitles(List.of(title)).addCrashes(Side.PATCHED, 1));
      findingIds.put(title, host.get().id());
      return;
    }
    Recipe recipe = Recipe.once(change.program());
    Reproducer reproducer =
        recipe.describe(lab.environment()).withStandalone(Reproducer.Standalone.UNCONFIRMED);
    Tally tally = change.tally();
    String reason =
        "%s gives \"%s\" on the patched kernel and \"%s\" on base, in all %d runs over %d boots%s"
            .formatted(
                difference.callName(),
                difference.patched(),
                difference.base(),
                tally.runs(),
                tally.boots(),
                change.reachesPatch() ? THROUGH_PATCH : ".");
    String source =
        CReproducer.source(
            change.program(), recipe.reproOptions(lab.environment()), lab.environment());
    publish(
        title,
        Finding.builder(FindingKind.BEHAVIOUR_CHANGE, title, firstSeenSeconds)
            .status(Status.BEHAVIOUR_CHANGE, reason, lab.clock().seconds())
            .addCrashes(Side.PATCHED, 1)
            .runs(Side.PATCHED, tally, 0)
            .runs(Side.BASE, new Tally(0, tally.runs(), tally.boots()), 0)
            .reproducer(reproducer)
            .calls(change.rows()),
        Map.of(
            "repro.prog",
            reproducer.fileText(),
            "repro.c",
            source,
            "patched_report",
            table(change.rows())));
  }

  /** Reports the calls that one kernel has and the other lacks, each with why it lacks them. */
  void addSupport(Side having, Map<String, String> reasonsByCall) {
    String title =
        "behaviour change: calls that only %s supports"
            .formatted(having == Side.BASE ? "base" : "the patched kernel");
    List<CallRow> rows = new ArrayList<>();
    reasonsByCall.forEach((call, why) ->
        rows.add(
            having == Side.PATCHED
                ? new CallRow(call, "supported", why, true)
                : new CallRow(call, why, "supported", true)));
    String names = String.join(", ", Iterables.limit(reasonsByCall.keySet(), NAMED_CALLS));
    String more = rows.size() > NAMED_CALLS ? " and " + (rows.size() - NAMED_CALLS) + " more" : "";
    String reason =
        "The machine check found %s%s on the %s kernel only."
            .formatted(names, more, having.label());
    double now = lab.clock().seconds();
    publish(
        title,
        Finding.builder(FindingKind.SUPPORT_CHANGE, title, now)
            .status(Status.BEHAVIOUR_CHANGE, reason, now)
            .calls(rows),
        Map.of("patched_report", table(rows)));
  }

  private void publish(String title, Finding.Builder finding, Map<String, String> files) {
    String id = Finding.idOf(title);
    files.forEach((name, content) -> lab.findings().writeFile(id, name, content));
    lab.findings().put(withExposure(finding).addFiles(files.keySet()).build());
    findingIds.put(title, id);
  }

  /** Brings the findings' counts up to date. */
  void flush() {
    for (String id : List.copyOf(uncounted.keySet())) {
      Integer count = uncounted.remove(id);
      if (count != null) {
        lab.findings().update(id, finding -> withExposure(finding).addCrashes(Side.PATCHED, count));
      }
    }
  }

  private Finding.Builder withExposure(Finding.Builder finding) {
    for (Side side : Side.values()) {
      finding.evidence(side, finding.on(side).withExposure(lab.kernel(side).exposure().get()));
    }
    return finding;
  }

  private static String table(List<CallRow> rows) {
    return rows.stream()
        .map(row ->
            "%s %s\n      patched: %s\n      base:    %s\n"
                .formatted(row.differs() ? "[!]" : "[=]", row.call(), row.patched(), row.base()))
        .collect(Collectors.joining());
  }
}
