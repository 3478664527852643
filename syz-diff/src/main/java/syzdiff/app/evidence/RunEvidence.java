package syzdiff.app.evidence;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.context.Incident;
import syzdiff.prog.api.Internal;
import syzdiff.repro.behaviour.OpenMismatch;

/**
 * All that a verdict rests on, beside the findings and the coverage of the patch.
 *
 * @param failure the error that ended the run, if one did
 * @param accelerator "kvm", "tcg", or empty if it is not known
 * @param patchedIncidents what happened to the patched kernel's VMs
 * @param retests of an earlier version's findings, with {@code -since}
 * @param drivers the changed hardware drivers that were given a device
 * @param mismatches those that are neither confirmed nor shown to be noise
 */
@Internal
public record RunEvidence(
    Stop stop,
    @Nullable String failure,
    String accelerator,
    RunTimes time,
    Exercise exercise,
    List<SetupFault> setupFaults,
    List<Incident> patchedIncidents,
    List<Incident> baseIncidents,
    List<OpenMismatch> mismatches,
    LeakScan leakScan,
    Checks checks,
    List<Retest> retests,
    List<DriverProbes> drivers) {

  /** Of a run that has shown nothing. It changes no other evidence that it is added to. */
  public static final RunEvidence NONE =
      new RunEvidence(
          Stop.NOTHING_TO_FUZZ,
          null,
          "",
          RunTimes.NONE,
          Exercise.NONE,
          List.of(),
          List.of(),
          List.of(),
          List.of(),
          LeakScan.NOT_BUILT);

  public RunEvidence {
    setupFaults = List.copyOf(setupFaults);
    patchedIncidents = List.copyOf(patchedIncidents);
    baseIncidents = List.copyOf(baseIncidents);
    mismatches = List.copyOf(mismatches);
    checks = Objects.requireNonNullElse(checks, Checks.NONE);
    retests = List.copyOf(Objects.requireNonNullElse(retests, List.of()));
    drivers = List.copyOf(Objects.requireNonNullElse(drivers, List.of()));
  }

  /** With no check counted yet. */
  public RunEvidence(
      Stop stop,
      @Nullable String failure,
      String accelerator,
      RunTimes time,
      Exercise exercise,
      List<SetupFault> setupFaults,
      List<Incident> patchedIncidents,
      List<Incident> baseIncidents,
      List<OpenMismatch> mismatches,
      LeakScan leakScan) {
    this(
        stop,
        failure,
        accelerator,
        time,
        exercise,
        setupFaults,
        patchedIncidents,
        baseIncidents,
        mismatches,
        leakScan,
        Checks.NONE,
        List.of(),
        List.of());
  }

  public RunEvidence withChecks(Checks value) {
    return new RunEvidence(
        stop,
        failure,
        accelerator,
        time,
        exercise,
        setupFaults,
        patchedIncidents,
        baseIncidents,
        mismatches,
        leakScan,
        value,
        retests,
        drivers);
  }

  public RunEvidence withRetests(List<Retest> value) {
    return new RunEvidence(
        stop,
        failure,
        accelerator,
        time,
        exercise,
        setupFaults,
        patchedIncidents,
        baseIncidents,
        mismatches,
        leakScan,
        checks,
        value,
        drivers);
  }

  public RunEvidence withDrivers(List<DriverProbes> value) {
    return new RunEvidence(
        stop,
        failure,
        accelerator,
        time,
        exercise,
        setupFaults,
        patchedIncidents,
        baseIncidents,
        mismatches,
        leakScan,
        checks,
        retests,
        value);
  }

  /** Of a run that has shown nothing but how it ended, such as a shard that was lost. */
  public static RunEvidence of(Stop stop, @Nullable String failure, List<SetupFault> setupFaults) {
    return new RunEvidence(
        stop,
        failure,
        "",
        RunTimes.NONE,
        Exercise.NONE,
        setupFaults,
        List.of(),
        List.of(),
        List.of(),
        LeakScan.NOT_BUILT);
  }

  /**
   * What still counts of a run that ended early and was made again: all that casts doubt, and
   * nothing that clears.
   */
  public RunEvidence doubts() {
    return new RunEvidence(
        NONE.stop,
        null,
        "",
        RunTimes.NONE,
        Exercise.NONE,
        setupFaults,
        patchedIncidents,
        baseIncidents,
        mismatches,
        NONE.leakScan);
  }

  /** The evidence of both. Work adds up, and no doubt of either is lost. */
  public RunEvidence plus(RunEvidence other) {
    return new RunEvidence(
        Comparators.max(stop, other.stop),
        failure == null ? other.failure : failure,
        accelerator.isEmpty() ? other.accelerator : accelerator,
        time.beside(other.time),
        exercise.plus(other.exercise),
        union(setupFaults, other.setupFaults),
        sum(patchedIncidents, other.patchedIncidents),
        sum(baseIncidents, other.baseIncidents),
        union(mismatches, other.mismatches),
        Comparators.max(leakScan, other.leakScan),
        checks.plus(other.checks),
        union(retests, other.retests),
        List.copyOf(
            Stream.concat(drivers.stream(), other.drivers.stream())
                .collect(
                    toMap(DriverProbes::driver, each -> each, DriverProbes::plus, TreeMap::new))
                .values()));
  }

  private static <T> List<T> union(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  private static List<Incident> sum(List<Incident> first, List<Incident> second) {
    Map<Incident, Incident> sums = new LinkedHashMap<>();
    for (Incident each : Iterables.concat(first, second)) {
      sums.merge(
          new Incident(each.kind(), each.detail(), 0),
          each,
          (a, b) -> new Incident(a.kind(), a.detail(), a.count() + b.count()));
    }
    return List.copyOf(sums.values());
  }
}
