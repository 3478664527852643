package syzdiff.repro.loop;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Side;
import syzdiff.repro.lab.Lab;

/**
 * The cases by title, taken up from the findings and published there. Guarded by a {@link
 * Casebook}.
 */
final class Cases {
  private final Lab lab;
  private final Map<Side, Exposure> earlierExposure = new EnumMap<>(Side.class);
  private final Map<String, Case> byTitle = new LinkedHashMap<>();

  Cases(Lab lab) {
    this.lab = lab;
    for (Finding finding : lab.findings().all()) {
      for (Side side : Side.values()) {
        earlierExposure.merge(
            side, finding.on(side).exposure(), (a, b) -> a.programs() > b.programs() ? a : b);
      }
      Case.resume(lab, finding).ifPresent(resumed -> byTitle.put(resumed.title, resumed));
    }
  }

  List<Case> all() {
    return List.copyOf(byTitle.values());
  }

  Optional<Case> find(String title) {
    return Optional.ofNullable(byTitle.get(title));
  }

  /** The case of a report's title, which is made if there is none. */
  Case of(Report report) {
    return byTitle.computeIfAbsent(
        report.title(), title -> new Case(lab.findings(), report, lab.clock().seconds()));
  }

  void remove(Case subject) {
    byTitle.remove(subject.title);
    subject.unpublish();
  }

  void publish(Case subject) {
    subject.publish(
        lab,
        side ->
            earlierExposure
                .getOrDefault(side, Exposure.NONE)
                .plus(lab.kernel(side).exposure().get()));
  }
}
