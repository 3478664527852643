package syzdiff.fuzzer.corpus;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/** Picks a focus area by its weight, then one of its programs by signal size. Thread-safe. */
public final class Corpus {
  private final List<FocusArea> areas;

  @GuardedBy("this")
  private final Map<Program, Input> inputs = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<String, WeightedList<Input>> byArea = new HashMap<>();

  @GuardedBy("this")
  private final LongSet covered = new LongOpenHashSet();

  public Corpus(List<FocusArea> areas) {
    this.areas = areas.isEmpty() ? List.of(new FocusArea("all", 1, LongSet.of())) : areas;
  }

  /**
   * Keeps a program, unless it is there already or covers no area.
   *
   * @param coverage the coverage points of all its calls
   */
  public synchronized Optional<Input> add(
      Program program, int call, int[] signal, long[] coverage) {
    covered.addAll(LongArrayList.wrap(coverage));
    Set<String> joined =
        areas.stream()
            .filter(area -> covers(area, coverage))
            .map(FocusArea::name)
            .collect(Collectors.toUnmodifiableSet());
    if (joined.isEmpty() || inputs.containsKey(program)) {
      return Optional.empty();
    }
    Input input = new Input(program, call, signal, joined);
    index(input);
    return Optional.of(input);
  }

  public synchronized Optional<Input> pick(Dice dice) {
    WeightedList<WeightedList<Input>> choices = new WeightedList<>();
    for (FocusArea area : areas) {
      WeightedList<Input> members = byArea.get(area.name());
      if (members != null) {
        choices.add(members, area.weight());
      }
    }
    return choices.isEmpty() ? Optional.empty() : Optional.of(choices.pick(dice).pick(dice));
  }

  /** Drops the inputs whose signal larger ones give too. */
  public synchronized void minimize() {
    List<Input> largestFirst = new ArrayList<>(inputs.values());
    largestFirst.sort(Comparator.comparingInt(input -> -input.signal().length));
    inputs.clear();
    byArea.clear();
    SignalSet kept = new SignalSet();
    for (Input input : largestFirst) {
      if (kept.add(input.signal()).length > 0) {
        index(input);
      }
    }
  }

  public synchronized List<Input> inputs() {
    return List.copyOf(inputs.values());
  }

  public synchronized int size() {
    return inputs.size();
  }

  /** How many coverage points the triaged programs have hit. */
  public synchronized int coverage() {
    return covered.size();
  }

  @GuardedBy("this")
  private void index(Input input) {
    inputs.put(input.program(), input);
    for (String area : input.areas()) {
      byArea
          .computeIfAbsent(area, name -> new WeightedList<>())
          .add(input, 1 + input.signal().length);
    }
  }

  private static boolean covers(FocusArea area, long[] coverage) {
    return area.points().isEmpty() || Arrays.stream(coverage).anyMatch(area.points()::contains);
  }
}
