package syzdiff.describe.starting;

import static java.util.Comparator.reverseOrder;
import static java.util.Map.Entry.comparingByValue;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.patchfocus.focus.PatchFocus;

/**
 * How near the parts of the kernel are to a patch.
 *
 * @param distances for each changed file 0, and for each other the distance of its nearest function
 *     that leads to the change
 * @param words the words in the names of the changed files and of the functions nearest the change
 */
record PatchDistances(Map<String, Integer> distances, Set<String> words) {
  /** The names of further callers say more about the way than about the change. */
  private static final int NAMED_CALLERS = 12;

  /** Through enough indirect calls every file leads to every other. */
  private static final int MAX_DISTANCE = 10 * Aim.CALL_DISTANCE;

  /** How much further from the change than the nearest program another may be. */
  private static final int MAX_DETOUR = 4 * Aim.CALL_DISTANCE;

  static PatchDistances of(PatchFocus focus) {
    Map<String, Integer> distances = new HashMap<>();
    focus.series().ifPresent(s -> s.changedLines().keySet().forEach(p -> distances.put(p, 0)));
    var callers = focus.callers();
    Set<String> words =
        Stream.of(
                distances.keySet().stream(),
                focus.changedFunctions().stream(),
                callers.keySet().stream().limit(NAMED_CALLERS).map(caller -> caller.sourceName()))
            .flatMap(names -> names.flatMap(name -> wordsOf(name).stream()))
            .collect(toSet());
    callers.forEach((caller, distance) ->
        focus
            .binary()
            .debugInfo()
            .unitAt(caller.address())
            .ifPresent(unit -> distances.merge(unit.path(), distance + 1, Math::min)));
    return new PatchDistances(distances, words);
  }

  /** The distance of the nearest file whose path starts with one of these. */
  OptionalInt distanceOf(List<String> prefixes) {
    return distances.entrySet().stream()
        .filter(file -> prefixes.stream().anyMatch(file.getKey()::startsWith))
        .mapToInt(Map.Entry::getValue)
        .min();
  }

  /** The programs that lead to the change, nearest first. Rare words in common bring one nearer. */
  List<ProgramLibrary.Entry> nearest(List<ProgramLibrary.Entry> entries) {
    int least =
        distanceOf(entries.stream().flatMap(entry -> entry.paths().stream()).toList()).orElse(0);
    Map<ProgramLibrary.Entry, Double> costs = new LinkedHashMap<>();
    likeness(entries)
        .forEach((entry, likeness) ->
            distanceOf(entry.paths()).stream()
                .filter(away -> away <= Math.min(least + MAX_DETOUR, MAX_DISTANCE))
                .forEach(away -> costs.put(entry, away - likeness * Aim.CALL_DISTANCE)));
    return costs.entrySet().stream().sorted(comparingByValue()).map(Map.Entry::getKey).toList();
  }

  /** All the programs, those with the most rare words in common with the change first. */
  List<ProgramLibrary.Entry> byLikeness(List<ProgramLibrary.Entry> entries) {
    return likeness(entries).entrySet().stream()
        .sorted(comparingByValue(reverseOrder()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private Map<ProgramLibrary.Entry, Double> likeness(List<ProgramLibrary.Entry> entries) {
    Multiset<String> uses = HashMultiset.create();
    entries.forEach(entry -> uses.addAll(wordsOf(entry.outline())));
    return Maps.toMap(
        entries,
        entry ->
            wordsOf(entry.outline()).stream()
                .filter(words::contains)
                .mapToDouble(word -> 1 / Math.sqrt(uses.count(word)))
                .sum());
  }

  private static Set<String> wordsOf(String text) {
    return Stream.of(text.toLowerCase(Locale.ROOT).split("[^a-z0-9]+"))
        .filter(word -> word.length() > 2)
        .collect(toSet());
  }
}
