package syzdiff.kernel.crash;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides whether reports from two kernels show one bug. A wrong yes clears a guilty patch, so a
 * likeness of callers is never enough: both must fail in the same code.
 */
public final class BugMatcher {
  private BugMatcher() {}

  /** Deeper frames tell how the subsystem was entered, not what failed. */
  private static final int COMPARED_FRAMES = 5;

  /** The share of the shorter stack that must be on the other one too. */
  private static final double SIMILAR = 0.5;

  private static final Pattern WORD = Pattern.compile("\\w++");

  /**
   * Whether the reports show the same bug.
   *
   * @param renames from a function's name in the patched kernel to its name in base
   */
  public static boolean same(Report patched, Report base, Map<String, String> renames) {
    if (isNameless(patched) || isNameless(base)) {
      return false;
    }
    String title = renamed(patched.title(), renames);
    if (title.equals(base.title()) || isSameRace(title, base.title())) {
      return true;
    }
    if (patched.corrupted() || base.corrupted()) {
      return false;
    }
    List<Frame> ours = telling(patched, renames);
    List<Frame> theirs = telling(base, Map.of());
    boolean sharedTitle = !Collections.disjoint(titles(patched, renames), titles(base, Map.of()));
    if (ours.isEmpty() || theirs.isEmpty()) {
      return sharedTitle;
    }
    if (!isSimilar(ours, theirs)) {
      return false;
    }
    boolean sameSymptom = patched.kind() == base.kind() && symptom(patched).equals(symptom(base));
    boolean bothBadAccess = patched.kind().isBadAccess() && base.kind().isBadAccess();
    return sharedTitle
        || ((sameSymptom || bothBadAccess) && failInSameFunction(ours, theirs))
        || (sameSymptom && movedIntoHelper(ours, theirs));
  }

  /** "... in corrupted" is the title of any number of bugs. */
  private static boolean isNameless(Report report) {
    return report.title().endsWith(" in " + Titles.NO_FUNCTION)
        || (report.corrupted() && report.kind() == CrashKind.PANIC);
  }

  /** KCSAN sorts the two racing functions by name, so a rename can swap them. */
  private static boolean isSameRace(String ours, String theirs) {
    return ours.startsWith("KCSAN: ")
        && ours.replaceFirst("(\\w++) / (\\w++)$", "$2 / $1").equals(theirs);
  }

  private static String symptom(Report report) {
    int function = report.title().lastIndexOf(" in ");
    return function < 0 ? report.title() : report.title().substring(0, function);
  }

  /** One compiler inlines what another calls, which changes the title but not the source. */
  private static boolean failInSameFunction(List<Frame> ours, List<Frame> theirs) {
    return ours.getFirst().function().equals(theirs.getFirst().function());
  }

  /** The patch moved the failing lines into a function that their old one now calls. */
  private static boolean movedIntoHelper(List<Frame> ours, List<Frame> theirs) {
    return ours.getFirst().touched() && top(ours.subList(1, ours.size())).equals(top(theirs));
  }

  private static boolean isSimilar(List<Frame> ours, List<Frame> theirs) {
    List<String> first = top(ours);
    List<String> second = top(theirs);
    long shared = first.stream().filter(second::contains).count();
    return shared > SIMILAR * Math.min(first.size(), second.size());
  }

  private static List<String> top(List<Frame> frames) {
    return frames.stream().map(Frame::function).distinct().limit(COMPARED_FRAMES).toList();
  }

  /** The frames that tell bugs apart, under their names in base. */
  private static List<Frame> telling(Report report, Map<String, String> renames) {
    return report.frames().stream()
        .filter(frame -> Functions.canBeGuilty(frame.function()))
        .filter(frame -> !Functions.isEntry(frame.function()))
        .filter(frame -> !isHeaderAccessor(frame))
        .map(frame ->
            new Frame(
                renames.getOrDefault(frame.function(), frame.function()),
                frame.offset(),
                frame.file(),
                frame.line(),
                frame.inlined(),
                frame.touched()))
        .toList();
  }

  /** Unrelated bugs fail in the same small inline function, such as the one that reads a length. */
  private static boolean isHeaderAccessor(Frame frame) {
    return frame.inlined() && frame.file() != null && frame.file().endsWith(".h");
  }

  private static List<String> titles(Report report, Map<String, String> renames) {
    return Stream.concat(Stream.of(report.title()), report.altTitles().stream())
        .map(title -> renamed(title, renames))
        .toList();
  }

  /** Functions come after the last " in "; the words before it may be names of functions too. */
  private static String renamed(String title, Map<String, String> renames) {
    int start = title.lastIndexOf(" in ");
    if (start < 0) {
      return title;
    }
    return title.substring(0, start)
        + WORD.matcher(title.substring(start))
            .replaceAll(
                word -> Matcher.quoteReplacement(renames.getOrDefault(word.group(), word.group())));
  }
}
