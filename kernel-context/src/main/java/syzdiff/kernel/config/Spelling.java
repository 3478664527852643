package syzdiff.kernel.config;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Guesses which word a misspelt one was meant to be. */
final class Spelling {
  private Spelling() {}

  /** Text to append to a complaint about the word; empty if nothing is close. */
  static String suggestion(String word, Collection<String> known) {
    String lower = word.toLowerCase(Locale.ROOT);
    int limit = Math.min(4, 1 + lower.length() / 4);
    return known.stream()
        .filter(candidate -> Math.abs(candidate.length() - lower.length()) <= limit)
        .map(candidate -> Map.entry(candidate, distance(lower, candidate.toLowerCase(Locale.ROOT))))
        .filter(entry -> entry.getValue() <= limit)
        .min(Map.Entry.comparingByValue())
        .map(entry -> "; did you mean \"" + entry.getKey() + "\"?")
        .orElse("");
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, 1 + Math.min(row[j], row[j - 1]));
      }
    }
    return row[b.length()];
  }
}
