package syzdiff.repro.behaviour;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;
import syzdiff.repro.behaviour.Reruns.Pair;
import syzdiff.repro.output.DataField;
import syzdiff.repro.output.ReturnedData;
import syzdiff.repro.output.ReturnedData.FieldAt;

/** Remembers what has led nowhere, and so chooses what gets more runs. For one thread's use. */
final class DataScreen {
  /** Never for good: a field can be noise in one program and wrong in the next. */
  private static final int MAX_SKIPS = 256;

  /** A time is 0, and constant, until its event has happened. */
  private record Noise(
      Syscall call, List<String> functions, String field, boolean zeroOnBase, boolean poisoned) {}

  private record Reader(Syscall call, List<String> functions) {}

  private final DataFindings findings;
  private final Multiset<Noise> dismissals = HashMultiset.create();
  private final Map<Noise, Integer> skipsLeft = new HashMap<>();
  private final Multiset<Reader> sightings = HashMultiset.create();
  private final Multiset<Reader> poisonings = HashMultiset.create();

  /** For the samples of some changed functions, by how much the plain runs took longer. */
  private final Map<List<String>, Double> secondsForPoison = new HashMap<>();

  DataScreen(DataFindings findings) {
    this.findings = findings;
  }

  void ranPlain(DataSamples.Reaching sample, ReturnedData run) {
    secondsForPoison.merge(sample.functions(), Reruns.seconds(run.result()), Double::sum);
  }

  void ranPoisoned(DataSamples.Reaching sample, ReturnedData run) {
    secondsForPoison.merge(sample.functions(), -Reruns.seconds(run.result()), Double::sum);
  }

  /**
   * Whether to run the sample with a poisoned heap too, which is slow. Each call that returns data
   * about the changed call's resources gets that ever more rarely, and such runs take no more time
   * than the plain ones.
   */
  boolean wantsPoison(DataSamples.Reaching sample, ReturnedData run) {
    List<Reader> readers =
        new Dependencies(sample.program().calls())
            .connectedTo(sample.call()).stream()
                .filter(call ->
                    call >= sample.call() && run.result().calls().get(call).data().length > 0)
                .mapToObj(
                    call -> new Reader(sample.program().call(call).syscall(), sample.functions()))
                .distinct()
                .toList();
    sightings.addAll(readers);
    boolean wanted =
        secondsForPoison.getOrDefault(sample.functions(), 0.0) >= 0
            && readers.stream()
                .anyMatch(
                    reader -> sightings.count(reader) > Math.pow(poisonings.count(reader), 2));
    if (wanted) {
      poisonings.addAll(readers);
    }
    return wanted;
  }

  /**
   * The fields of a run that are worth reruns, those with poison first.
   *
   * @param parting the first call whose return differs; from there on only poison means anything
   */
  List<FieldAt> suspects(DataSamples.Reaching sample, Pair<ReturnedData> run, int parting) {
    Program program = sample.program();
    List<FieldAt> poisoned = run.patched().poisoned(run.base());
    Set<FieldAt> withPoison = Set.copyOf(poisoned);
    List<FieldAt> suspects = new ArrayList<>();
    for (FieldAt place :
        Stream.concat(
                poisoned.stream(),
                run.patched().differences(run.base()).stream()
                    .filter(each -> each.call() < parting))
            .distinct()
            .toList()) {
      String callName = program.call(place.call()).syscall().callName();
      if (!findings.hasExample(callName, sample.functions(), withPoison.contains(place))
          && !skips(noise(sample, run, place))) {
        suspects.add(place);
      }
    }
    return suspects;
  }

  private boolean skips(Noise noise) {
    boolean skips = skipsLeft.containsKey(noise);
    skipsLeft.computeIfPresent(noise, (key, left) -> left > 1 ? left - 1 : null);
    return skips;
  }

  /** Passes these fields over for a while, and longer each time. */
  void dismiss(DataSamples.Reaching sample, Pair<ReturnedData> run, List<FieldAt> places) {
    places.stream()
        .map(place -> noise(sample, run, place))
        .distinct()
        .forEach(noise ->
            skipsLeft.put(noise, (int) Math.min(MAX_SKIPS, Math.pow(4, dismissals.add(noise, 1)))));
  }

  /** The words of one buffer count as one field, or each of them would get its reruns. */
  private static Noise noise(DataSamples.Reaching sample, Pair<ReturnedData> run, FieldAt place) {
    return new Noise(
        sample.program().call(place.call()).syscall(),
        sample.functions(),
        run.base().at(place).or(() -> run.patched().at(place)).map(DataField::holder).orElse(""),
        run.base().at(place).filter(field -> field.number() != 0).isEmpty(),
        run.patched().poisonAt(place) != 0);
  }
}
