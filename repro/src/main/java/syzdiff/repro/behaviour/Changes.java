package syzdiff.repro.behaviour;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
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
  private static final Logger log = LoggerFactory.getLogger(Changes.class);

  /** The {@link Difference.Endings} of a finding that runs through changed code. */
  private static final String ENDINGS_FILE = "endings.json";

  private static final JsonMapper JSON = new JsonMapper();
  private static final int NAMED_CALLS = 3;

  private final Lab lab;

  /** From each group's title to its finding's id. */
  private final Map<String, String> findingIds = new ConcurrentHashMap<>();

  /** From each pair of endings that changed code is known to give, to its finding's id. */
  private final Map<Difference.Endings, String> throughPatch = new ConcurrentHashMap<>();

  /** Sightings that the findings do not count yet: fuzzing must not wait for the disk. */
  private final Map<String, Integer> uncounted = new ConcurrentHashMap<>();

  Changes(Lab lab) {
    this.lab = lab;
    for (Finding finding : lab.findings().all()) {
      if (finding.kind() == FindingKind.BEHAVIOUR_CHANGE) {
        findingIds.put(finding.title(), finding.id());
        finding.otherTitles().forEach(title -> findingIds.put(title, finding.id()));
        storedEndings(finding).ifPresent(endings -> throughPatch.put(endings, finding.id()));
      }
    }
  }

  private Optional<Difference.Endings> storedEndings(Finding finding) {
    Optional<String> text = lab.findings().file(finding.id(), ENDINGS_FILE);
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(text.get(), Difference.Endings.class));
    } catch (JsonProcessingException e) {
      log.warn("{} of \"{}\" is damaged, so no other call joins it", ENDINGS_FILE, finding.title());
      return Optional.empty();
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

  /** Whether changed code is known to give the same pair of endings to some other call. */
  boolean hasPairOf(Difference difference) {
    return throughPatch.containsKey(difference.endings());
  }

  void add(Confirmation.Confirmed change, double firstSeenSeconds) {
    Difference difference = change.difference();
    String title = difference.title();
    String host =
        change.reachesPatch()
            ? throughPatch.putIfAbsent(difference.endings(), Finding.idOf(title))
            : null;
    if (host != null) {
      lab.findings().update(host, f -> f.addTitles(List.of(title)).addCrashes(Side.PATCHED, 1));
      findingIds.put(title, host);
      return;
    }
    if (change.reachesPatch()) {
      lab.findings()
          .writeFile(
              Finding.idOf(title), ENDINGS_FILE, JSON.valueToTree(difference.endings()).toString());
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
                change.reachesPatch() ? ", through changed code." : ".");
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
    String title = supportTitle(having);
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

  /** Removes what an earlier run reported, if this run has an answer for each of its calls. */
  void withdrawSupport(Side having, Set<String> unanswered) {
    lab.findings()
        .find(Finding.idOf(supportTitle(having)))
        .filter(
            stored -> stored.calls().stream().map(CallRow::call).noneMatch(unanswered::contains))
        .ifPresent(stored -> lab.findings().remove(stored.id()));
  }

  private static String supportTitle(Side having) {
    return "behaviour change: calls that only %s supports"
        .formatted(having == Side.BASE ? "base" : "the patched kernel");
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
