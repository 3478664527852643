package syzdiff.repro.behaviour;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.repro.finding.ChangeTitles;
import syzdiff.repro.output.DataField;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/**
 * A field that is constant on base, and otherwise on the patched kernel.
 *
 * @param patched one of its values there; null if it is missing
 * @param base null if base returns no such field
 * @param functions the changed ones that the difference comes through
 */
record DataDifference(
    Symptom symptom,
    String callName,
    FieldAt place,
    @Nullable DataField patched,
    @Nullable DataField base,
    List<String> functions) {

  /** Which field shows other data first is chance, and a dismissal must fit the next run too. */
  String title() {
    return switch (symptom) {
      case OTHER_VALUE -> ChangeTitles.of("behaviour change", callName, "other data", functions);
      case VARIES ->
          ChangeTitles.of("possible information leak", callName, place.name(), functions);
      case POISON -> ChangeTitles.of("information leak", callName, place.name(), functions);
    };
  }

  boolean showsIn(List<ReturnedData> runs) {
    return switch (symptom) {
      case OTHER_VALUE ->
          runs.stream().allMatch(run -> run.at(place).equals(Optional.ofNullable(patched)));
      case VARIES -> runs.stream().allMatch(run -> run.at(place).isPresent() && !isAsOnBase(run));
      case POISON -> Symptom.poisonedRuns(runs, place) > 0;
    };
  }

  boolean isAbsentFrom(List<ReturnedData> runs) {
    return runs.stream().allMatch(this::isAsOnBase);
  }

  private boolean isAsOnBase(ReturnedData run) {
    return run.at(place).equals(Optional.ofNullable(base));
  }
}
