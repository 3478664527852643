package syzdiff.repro.behaviour;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.behaviour.Reruns.Pair;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;
import syzdiff.repro.lab.Lab;
import syzdiff.repro.output.DataField;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/** The confirmed differences in returned data, and their findings. For one thread's use. */
final class DataFindings {
  private static final int MAX_SHOWN_FIELDS = 4;

  private final Lab lab;

  /** Each with the id of its finding. */
  private final Map<DataDifference, String> known = new LinkedHashMap<>();

  DataFindings(Lab lab) {
    this.lab = lab;
    for (Finding finding : lab.findings().all()) {
      ChangeFiles.data(lab.findings(), finding)
          .ifPresent(stored -> known.put(stored, finding.id()));
    }
  }

  /**
   * Whether this call has an example through one of these functions already. Other data never
   * stands for a leak, since it may be intended.
   */
  boolean hasExample(String callName, List<String> functions, boolean ofLeak) {
    return through(functions, ofLeak).anyMatch(other -> other.callName().equals(callName));
  }

  /** The finding that the difference belongs to, if some call has shown the like. */
  Optional<String> hostOf(DataDifference difference) {
    return through(difference.functions(), difference.symptom() == Symptom.POISON)
        .findFirst()
        .map(known::get);
  }

  private Stream<DataDifference> through(List<String> functions, boolean leaksOnly) {
    return known.keySet().stream()
        .filter(other -> !leaksOnly || other.symptom() == Symptom.POISON)
        .filter(other -> !Collections.disjoint(other.functions(), functions));
  }

  void add(DataTrial.Proof proof, double firstSeenSeconds) {
    DataTrial.Candidate candidate = proof.candidate();
    DataDifference difference = candidate.difference();
    String title = difference.title();
    Optional<String> host = hostOf(difference);
    known.put(difference, host.orElse(Finding.idOf(title)));
    if (host.isPresent()) {
      lab.findings()
          .update(host.get(), f -> f.addTitles(List.of(title)).addCrashes(Side.PATCHED, 1));
      return;
    }
    ChangeFiles.write(lab.findings(), Finding.idOf(title), difference);
    Symptom symptom = difference.symptom();
    Finding.Builder finding =
        Finding.builder(
                symptom == Symptom.OTHER_VALUE
                    ? FindingKind.DATA_CHANGE
                    : FindingKind.INFORMATION_LEAK,
                title,
                firstSeenSeconds)
            .status(
                symptom == Symptom.POISON ? Status.PATCHED_ONLY : Status.BEHAVIOUR_CHANGE,
                reason(difference, proof.tally()),
                lab.clock().seconds());
    ChangeFiles.publish(lab, finding, candidate.program(), proof.tally(), rows(candidate));
  }

  private static String reason(DataDifference difference, Tally tally) {
    String field = "%s of %s".formatted(difference.place().name(), difference.callName());
    String ours = shown(difference.patched());
    String theirs = shown(difference.base());
    String runs = "%d runs over %d boots".formatted(tally.runs(), tally.boots());
    return switch (difference.symptom()) {
      case OTHER_VALUE ->
          "In all %s, %s is %s on the patched kernel and %s on base."
              .formatted(runs, field, ours, theirs);
      case VARIES ->
          "In %s, %s is always %s on base, and varies on the patched kernel, where it was last %s: unless that is a new time or id, it is uninitialised memory or an address."
              .formatted(runs, field, theirs, ours);
      case POISON ->
          "In %d of %s, %s held the byte that the kernel's free memory had been filled with, as in %s, and on base it is always %s."
              .formatted(tally.crashes(), runs, field, ours, theirs);
    };
  }

  private static List<CallRow> rows(DataTrial.Candidate candidate) {
    Program program = candidate.program();
    DataDifference difference = candidate.difference();
    Pair<ReturnedData> last = candidate.runs().getLast();
    List<FieldAt> others = DataTrial.steadyDifferences(candidate.runs());
    List<String> lines = ProgramText.format(program).lines().toList();
    List<CallRow> rows = new ArrayList<>();
    for (int call = 0; call < program.size(); call++) {
      Syscall syscall = program.call(call).syscall();
      boolean differs = call == difference.place().call();
      rows.add(
          differs
              ? new CallRow(
                  lines.get(call),
                  values(difference.place(), difference.patched(), others, last.patched()),
                  values(difference.place(), difference.base(), others, last.base()),
                  true)
              : new CallRow(
                  lines.get(call),
                  Answer.of(syscall, last.patched().result().calls().get(call)).toString(),
                  Answer.of(syscall, last.base().result().calls().get(call)).toString(),
                  false));
    }
    return rows;
  }

  private static String values(
      FieldAt place, @Nullable DataField value, List<FieldAt> others, ReturnedData run) {
    Stream<String> more =
        others.stream()
            .filter(other -> other.call() == place.call() && !other.equals(place))
            .map(other -> other.name() + " = " + shown(run.at(other).orElse(null)));
    return Stream.concat(Stream.of(place.name() + " = " + shown(value)), more)
        .limit(MAX_SHOWN_FIELDS)
        .collect(Collectors.joining(", "));
  }

  private static String shown(@Nullable DataField field) {
    return field == null ? "missing" : field.shown();
  }
}
