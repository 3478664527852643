package syzdiff.fuzzer.steering;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.Syscall;

/** Scores calls by the words that their names share with the patch. Rare words count most. */
final class NameMatch {
  private static final Pattern SEPARATORS = Pattern.compile("[^a-z]+");
  private static final int MIN_WORD_LENGTH = 3;

  /** A variant named in full, such as an ioctl command, beats any number of shared syllables. */
  private static final double WHOLE_VARIANT = 5;

  private final Map<String, List<Syscall>> byWord = new HashMap<>();
  private final Map<String, List<Syscall>> byVariant = new HashMap<>();

  NameMatch(List<Syscall> calls) {
    for (Syscall call : calls) {
      parts(call.name())
          .forEach(word -> byWord.computeIfAbsent(word, key -> new ArrayList<>()).add(call));
      String variant = call.name().substring(call.name().indexOf('$') + 1);
      byVariant.computeIfAbsent(variant, key -> new ArrayList<>()).add(call);
    }
  }

  Map<Syscall, Double> scores(Set<String> words) {
    Map<Syscall, Double> scores = new HashMap<>();
    words.forEach(word -> spread(scores, byVariant.get(word), WHOLE_VARIANT));
    words.stream()
        .flatMap(NameMatch::parts)
        .distinct()
        .forEach(word -> spread(scores, byWord.get(word), 1));
    return scores;
  }

  private static void spread(
      Map<Syscall, Double> scores, @Nullable List<Syscall> calls, double amount) {
    if (calls != null) {
      calls.forEach(call -> scores.merge(call, amount / calls.size(), Double::sum));
    }
  }

  private static Stream<String> parts(String text) {
    return SEPARATORS
        .splitAsStream(text.toLowerCase(Locale.ROOT))
        .filter(word -> word.length() >= MIN_WORD_LENGTH)
        .distinct();
  }
}
