package syzdiff.patchfocus.series;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mail subject such as {@code [PATCH net v2 2/3] title}, taken apart. The tags of a reply are
 * those of the mail that it answers, so a reply has none.
 *
 * @param tagged whether the tags call it a patch
 * @param revision the version in tenths, as a small correction is sent as v2.1; 0 if it names none
 * @param branches the stable kernels that it is for, such as 5.15
 */
record Subject(
    String title,
    boolean reply,
    boolean tagged,
    boolean rfc,
    boolean resend,
    int revision,
    List<String> branches,
    Optional<Place> place) {
  /**
   * The {@code 2/3} of a subject.
   *
   * @param index 0 for a cover letter; an afterthought is numbered 1.5/3 or 4/3
   * @param digits to how many the index is padded
   */
  record Place(double index, int total, int digits) {}

  static final int FIRST_REVISION = 10;

  /** An afterthought is numbered at most this far past the end. More is a date or the like. */
  private static final int MAX_PAST_TOTAL = 9;

  private static final Pattern PREFIX =
      Pattern.compile(
          "(?iu) *(?:(?<tag>\\[[^\\]]*\\])"
              + "|(?<reply>(?:re|aw|sv|antw|odp|回复|答复|回覆)(?:\\[\\d+\\])? ?[:：])"
              + "|(?:(?:fwd?|wg|ext|external):|\\*+ ?spam ?\\*+)(?= *(?:\\[|re:|fwd?:)))");
  private static final Pattern PATCH = Pattern.compile("(?i)patch|\\brf[ct]");
  private static final Pattern RFC = Pattern.compile("(?i)\\brfc");
  private static final Pattern RESEND = Pattern.compile("(?i)resen[dt]|repost");

  /** Other numbers with a dot, such as v5.10 and v6.1, are kernels. */
  private static final Pattern VERSION =
      Pattern.compile(
          "(?i)(?:(?<![a-z0-9])|(?<=patch|rfc|resend))v"
              + "(?:([1-5]|\\d\\d)\\.([1-3])|(\\d{1,3}))(?![a-z0-9.])");

  private static final Pattern PLACE =
      Pattern.compile("(?i)(?<![\\d.v])(\\d{1,4})(\\.\\d)?(?: ?/ ?| of )(\\d{1,4})(?![\\d.])");
  private static final Pattern BRANCH = Pattern.compile("(?<![\\d.])\\d\\.\\d{1,2}(?!\\d)");

  static Subject parse(String subject) {
    StringBuilder tags = new StringBuilder();
    boolean reply = false;
    boolean patch = false;
    int end = 0;
    Matcher prefix = PREFIX.matcher(subject);
    // After [PATCH], a word with a colon is the subsystem.
    while (prefix.region(end, subject.length()).lookingAt()
        && (prefix.group("tag") != null || !patch || reply)) {
      reply |= prefix.group("reply") != null;
      if (prefix.group("tag") != null) {
        tags.append(prefix.group("tag"));
        patch |= PATCH.matcher(prefix.group("tag")).find();
      }
      end = prefix.end();
    }
    return of(subject.substring(end).strip(), reply, reply ? "" : tags.toString());
  }

  /** The title of a commit or the name of a file, in which no word has a meaning. */
  static Subject plain(String title) {
    return of(title, false, "");
  }

  private static Subject of(String title, boolean reply, String tags) {
    Optional<Place> place =
        PLACE
            .matcher(tags)
            .results()
            .map(Subject::place)
            .filter(found -> found.total() > 0 && found.index() <= found.total() + MAX_PAST_TOTAL)
            .reduce((first, second) -> second);
    // b4 writes v1->v2 on the patches that it carries over.
    int revision = VERSION.matcher(tags).results().mapToInt(Subject::revision).max().orElse(0);
    String rest = VERSION.matcher(PLACE.matcher(tags).replaceAll(" ")).replaceAll(" ");
    return new Subject(
        title,
        reply,
        PATCH.matcher(tags).find() || place.isPresent() || revision > 0,
        RFC.matcher(tags).find(),
        RESEND.matcher(tags).find(),
        revision,
        BRANCH.matcher(rest).results().map(MatchResult::group).toList(),
        place);
  }

  private static Place place(MatchResult match) {
    String index = match.group(1);
    return new Place(
        Double.parseDouble(match.group(2) == null ? index : index + match.group(2)),
        Integer.parseInt(match.group(3)),
        index.startsWith("0") ? index.length() : 1);
  }

  private static int revision(MatchResult match) {
    return match.group(3) != null
        ? 10 * Integer.parseInt(match.group(3))
        : Integer.parseInt(match.group(1) + match.group(2));
  }

  /** As in {@code v2}; 1 if it names none. */
  int version() {
    return Math.max(revision, FIRST_REVISION) / 10;
  }

  boolean cover() {
    return place.isPresent() && place.get().index() == 0;
  }

  /** The title without the differences that a sender would not call a change. */
  String titleKey() {
    return Ascii.toLowerCase(title.endsWith(".") ? title.substring(0, title.length() - 1) : title);
  }
}
