package syzdiff.repro.behaviour;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.lab.Lab;

/** The confirmed behaviour changes, and their findings. Thread-safe. */
final class Changes {
  private static final String LOST_CALLS = "behaviour change: calls that only base supports";

  private static final int NAMED_CALLS = 3;

  private final Lab lab;

  /** From each group's title to its finding's id. */
  private final Map<String, String> findingIds = new ConcurrentHashMap<>();

  /** What one changed line does to every call that runs it. What is accepted has no endings. */
  private record Cause(List<String> functions, Difference.@Nullable Endings endings) {
    Cause(Difference difference) {
      this(difference.functions(), difference.newlyAccepted() ? null : difference.endings());
    }
  }

  /** From each cause in changed code to its finding's id. */
  private final Map<Cause, String> throughPatch = new ConcurrentHashMap<>();

  private final Acceptances acceptances = new Acceptances();

  /** Sightings that the findings do not count yet: fuzzing must not wait for the disk. */
  private final Map<String, Integer> uncounted = new ConcurrentHashMap<>();

  Changes(Lab lab) {
    this.lab = lab;
    for (Finding finding : lab.findings().all()) {
      if (finding.kind() == FindingKind.BEHAVIOUR_CHANGE
          || finding.kind() == FindingKind.NEWLY_ACCEPTED) {
        findingIds.put(finding.title(), finding.id());
        finding.otherTitles().forEach(title -> findingIds.put(title, finding.id()));
        ChangeFiles.difference(lab.findings(), finding)
            .filter(stored -> !stored.functions().isEmpty())
            .ifPresent(stored -> {
              throughPatch.put(new Cause(stored), finding.id());
              acceptances.confirmed(stored);
            });
      }
    }
  }

  /**
   * Notes a difference, and says whether it needs no check. If it has a finding, it counts there.
   */
  boolean countIfKnown(Difference difference) {
    acceptances.sighted(difference);
    String id = findingIds.get(difference.title());
    if (id != null) {
      uncounted.merge(id, 1, Integer::sum);
    }
    return id != null || acceptances.explains(difference);
  }

  boolean isMinor(Difference difference) {
    return acceptances.mayExplain(difference);
  }

  /** Whether the same changed code is known to do the same to some other call. */
  boolean hasPairOf(Difference difference) {
    return throughPatch.containsKey(new Cause(difference));
  }

  /** The minimal program may run fewer changed functions than the one that was {@code seen}. */
  void add(Confirmation.Confirmed change, Mismatch seen) {
    Difference difference = change.difference();
    String title = difference.title();
    String host = findingIds.get(title);
    if (host == null && change.reachesPatch()) {
      host = throughPatch.putIfAbsent(new Cause(difference), Finding.idOf(title));
    }
    if (host == null) {
      publish(change, seen.seenSeconds());
    } else {
      lab.findings().update(host, f -> f.addTitles(List.of(title)).addCrashes(Side.PATCHED, 1));
    }
    String id = host == null ? Finding.idOf(title) : host;
    findingIds.put(title, id);
    findingIds.put(seen.difference().title(), id);
    acceptances.confirmed(difference);
  }

  private void publish(Confirmation.Confirmed change, double firstSeenSeconds) {
    Difference difference = change.difference();
    String title = difference.title();
    boolean accepted = difference.newlyAccepted();
    String answers =
        accepted
            ? "The patched kernel accepts a call of %s that base refuses with %s"
                .formatted(difference.callName(), difference.base())
            : "%s gives \"%s\" on the patched kernel and \"%s\" on base"
                .formatted(difference.callName(), difference.patched(), difference.base());
    String reason =
        "%s, in all %d runs over %d boots%s"
            .formatted(
                answers,
                change.tally().runs(),
                change.tally().boots(),
                change.reachesPatch() ? ", through changed code." : ".");
    ChangeFiles.write(lab.findings(), Finding.idOf(title), difference);
    ChangeFiles.publish(
        lab,
        Finding.builder(
                accepted ? FindingKind.NEWLY_ACCEPTED : FindingKind.BEHAVIOUR_CHANGE,
                title,
                firstSeenSeconds)
            .status(Status.BEHAVIOUR_CHANGE, reason, lab.clock().seconds()),
        change.program(),
        change.tally(),
        change.rows());
  }

  /** Reports the calls that only base has, each with why the patched kernel lacks it. */
  void addLostCalls(Map<String, String> reasonsByCall) {
    List<CallRow> rows = new ArrayList<>();
    reasonsByCall.forEach((call, why) -> rows.add(new CallRow(call, why, "supported", true)));
    String names = String.join(", ", Iterables.limit(reasonsByCall.keySet(), NAMED_CALLS));
    String more = rows.size() > NAMED_CALLS ? " and " + (rows.size() - NAMED_CALLS) + " more" : "";
    String reason = "The machine check found %s%s on the base kernel only.".formatted(names, more);
    double now = lab.clock().seconds();
    ChangeFiles.publish(
        lab,
        Finding.builder(FindingKind.SUPPORT_CHANGE, LOST_CALLS, now)
            .status(Status.BEHAVIOUR_CHANGE, reason, now)
            .calls(rows),
        Map.of("patched_report", ChangeFiles.table(rows)));
  }

  /** Removes what an earlier run reported, if this run has an answer for each of its calls. */
  void withdrawSupport(Set<String> unanswered) {
    lab.findings().all().stream()
        .filter(stored -> stored.kind() == FindingKind.SUPPORT_CHANGE)
        .filter(
            stored -> stored.calls().stream().map(CallRow::call).noneMatch(unanswered::contains))
        .forEach(stored -> lab.findings().remove(stored.id()));
  }

  /** Brings the findings' counts up to date. */
  void flush() {
    for (String id : List.copyOf(uncounted.keySet())) {
      Integer count = uncounted.remove(id);
      if (count != null) {
        lab.findings()
            .update(
                id,
                finding -> ChangeFiles.withExposure(lab, finding).addCrashes(Side.PATCHED, count));
      }
    }
  }
}
