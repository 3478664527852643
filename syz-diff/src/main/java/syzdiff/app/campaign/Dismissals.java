package syzdiff.app.campaign;

import com.google.common.base.Splitter;
import com.google.re2j.Pattern;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.app.text.UserFiles;
import syzdiff.repro.finding.Finding;

/**
 * Titles of known bugs and intended behaviour changes, one on each line. A {@code *} matches any
 * text, and lines that start with {@code #} are comments.
 */
public final class Dismissals {
  public static final Dismissals NONE = new Dismissals(List.of());

  private final List<Pattern> patterns;

  private Dismissals(List<Pattern> patterns) {
    this.patterns = patterns;
  }

  public static Dismissals read(Path file) {
    return parse(UserFiles.readText(file, "the file of dismissed titles"));
  }

  static Dismissals parse(String text) {
    return new Dismissals(
        text.lines()
            .map(String::strip)
            .filter(line -> !line.isEmpty() && !line.startsWith("#"))
            .map(Dismissals::glob)
            .toList());
  }

  private static Pattern glob(String line) {
    return Pattern.compile(
        Splitter.on('*').splitToStream(line).map(Pattern::quote).collect(Collectors.joining(".*")));
  }

  public boolean dismisses(Finding finding) {
    return Stream.concat(Stream.of(finding.title()), finding.otherTitles().stream())
        .anyMatch(title -> patterns.stream().anyMatch(pattern -> pattern.matches(title)));
  }
}
