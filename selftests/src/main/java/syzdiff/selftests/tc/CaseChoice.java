package syzdiff.selftests.tc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.io.Files;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.selftests.choice.PatchClues;

/** Chooses the cases for a patch: those that it adds, then those of its kinds that differ most. */
final class CaseChoice {
  private static final String FOLDER = PatchClues.SELFTESTS + "tc-testing/tc-tests/";
  private static final int MAX_CASES = 16;
  private static final Pattern SOURCE =
      Pattern.compile("(?:net/sched|include/net/tc_act)/(sch|cls|act|em|tc)_(\\w+)\\.[ch]");

  /** Files that serve every kind. */
  private static final Map<String, String> SHARED =
      Map.of(
          "sch_api",
          "qdiscs/",
          "sch_generic",
          "qdiscs/",
          "cls_api",
          "filters/",
          "act_api",
          "actions/");

  /** A keyword that the changed code mentions counts as this many others. */
  private static final int MENTIONED = 3;

  private CaseChoice() {}

  static List<TcCase> of(PatchClues clues, Consumer<String> notice) throws IOException {
    Set<String> kinds = new HashSet<>();
    Set<String> folders = new HashSet<>();
    for (String path : clues.kernelFiles()) {
      Matcher source = SOURCE.matcher(path);
      if (source.matches()) {
        kinds.add(source.group(2));
        Optional.ofNullable(SHARED.get(source.group(1) + "_" + source.group(2)))
            .ifPresent(folder -> folders.add(FOLDER + folder));
      }
    }
    if (kinds.isEmpty() && clues.added().keySet().stream().noneMatch(p -> p.startsWith(FOLDER))) {
      return List.of();
    }
    List<TcCase> added = new ArrayList<>();
    List<TcCase> near = new ArrayList<>();
    for (String file : clues.filesUnder(FOLDER, ".json")) {
      boolean wholeFile =
          kinds.contains(Files.getNameWithoutExtension(file))
              || folders.stream().anyMatch(file::startsWith);
      try {
        for (TcCase each : TcCase.read(file, clues.tree().text(file))) {
          if (clues.added().getOrDefault(file, "").contains('"' + each.id() + '"')) {
            added.add(each);
          } else if (wholeFile || !Collections.disjoint(each.words(), kinds)) {
            near.add(each);
          }
        }
      } catch (JsonProcessingException e) {
        notice.accept("The cases of %s are not used: %s".formatted(file, e.getOriginalMessage()));
      }
    }
    Set<String> mentioned =
        clues.words().stream()
            .flatMap(word -> Stream.of(word.toLowerCase(Locale.ROOT).split("_")))
            .collect(toSet());
    return Stream.concat(added.stream(), varied(near, mentioned).stream())
        .limit(MAX_CASES)
        .toList();
  }

  /** Each next case is the one with the most keywords that the chosen ones lack. */
  private static List<TcCase> varied(List<TcCase> cases, Set<String> mentioned) {
    Map<TcCase, Set<String>> unseen = new LinkedHashMap<>();
    cases.forEach(each -> unseen.put(each, new HashSet<>(each.words())));
    ToIntFunction<Set<String>> news =
        words -> words.stream().mapToInt(word -> mentioned.contains(word) ? MENTIONED : 1).sum();
    List<TcCase> chosen = new ArrayList<>();
    while (chosen.size() < MAX_CASES && !unseen.isEmpty()) {
      TcCase best =
          Collections.max(
                  unseen.entrySet(), Map.Entry.comparingByValue(Comparator.comparingInt(news)))
              .getKey();
      Set<String> seen = requireNonNull(unseen.remove(best));
      unseen.values().forEach(words -> words.removeAll(seen));
      chosen.add(best);
    }
    return chosen;
  }
}
