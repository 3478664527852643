package syzdiff.app.campaign;

import com.google.common.base.Splitter;
import com.google.re2j.Pattern;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.app.text.UserFiles;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.ChangeTitles;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;

/**
 * Titles of known bugs and intended behaviour changes, one on each line. A {@code *} matches any
 * text, and lines that start with {@code #} are comments.
 */
public final class Dismissals {
  public static final Dismissals NONE = new Dismissals(List.of(), false);

  private final List<Pattern> patterns;
  private final boolean newlyAccepted;

  private Dismissals(List<Pattern> patterns, boolean newlyAccepted) {
    this.patterns = patterns;
    this.newlyAccepted = newlyAccepted;
  }

  /** These, and every finding of a call that base refuses and the patched kernel accepts. */
  @Internal
  public Dismissals andNewlyAccepted() {
    return new Dismissals(patterns, true);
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
            .toList(),
        false);
  }

  private static Pattern glob(String line) {
    return Pattern.compile(
        Splitter.on('*').splitToStream(line).map(Pattern::quote).collect(Collectors.joining(".*")));
  }

  /**
   * Whether a finding is kept out of the verdict. One that speaks against the patch may hold
   * several bugs, so each of its titles must be listed.
   */
  public boolean dismisses(Finding finding) {
    if (newlyAccepted && finding.kind() == FindingKind.NEWLY_ACCEPTED) {
      return true;
    }
    return switch (finding.status()) {
      case AFFECTS_BOTH, BASE_ONLY -> titles(finding).anyMatch(this::lists);
      case PATCHED_ONLY, SUSPECTED, BEHAVIOUR_CHANGE, IN_PROGRESS ->
          titles(finding).allMatch(this::lists);
    };
  }

  /** For a finding that counts although some of its titles are listed, says which ones remain. */
  @Internal
  public Optional<String> notice(Finding finding) {
    if (dismisses(finding) || titles(finding).noneMatch(this::lists)) {
      return Optional.empty();
    }
    return Optional.of(
        "-dismiss lists %s, but the finding still counts for %s. List that too if it is known."
            .formatted(
                quoted(titles(finding).filter(this::lists)),
                quoted(titles(finding).filter(title -> !lists(title)))));
  }

  /** A line that names no function stands for the change through any. */
  boolean lists(String title) {
    String general = ChangeTitles.withoutFunctions(title);
    return patterns.stream()
        .anyMatch(pattern -> pattern.matches(title) || pattern.matches(general));
  }

  private static Stream<String> titles(Finding finding) {
    return Stream.concat(Stream.of(finding.title()), finding.otherTitles().stream());
  }

  private static String quoted(Stream<String> titles) {
    return titles.collect(Collectors.joining("\", \"", "\"", "\""));
  }
}
