package syzdiff.patchfocus.series;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A mail subject such as {@code [PATCH net v2 2/3] title}, taken apart.
 *
 * @param index its place in the series: 0 for a cover letter, -1 if it has none
 * @param total the length of the series, or -1
 */
record Subject(String title, boolean reply, int version, int index, int total) {
  private static final Pattern REPLY = Pattern.compile("(?i)^(re|aw|sv):");
  private static final Pattern VERSION = Pattern.compile("(?i)(?:\\b|(?<=patch))v(\\d{1,3})\\b");
  private static final Pattern PLACE = Pattern.compile("\\b(\\d{1,5})/(\\d{1,5})\\b");

  static Subject parse(String subject) {
    int end = 0;
    while (subject.startsWith("[", end) && subject.indexOf(']', end) > 0) {
      end = subject.indexOf(']', end) + 1;
      while (subject.startsWith(" ", end)) {
        end++;
      }
    }
    String tags = subject.substring(0, end);
    Matcher version = VERSION.matcher(tags);
    Matcher place = PLACE.matcher(tags);
    boolean placed = place.find();
    return new Subject(
        subject.substring(end),
        REPLY.matcher(subject).find(),
        version.find() ? Integer.parseInt(version.group(1)) : 1,
        placed ? Integer.parseInt(place.group(1)) : -1,
        placed ? Integer.parseInt(place.group(2)) : -1);
  }
}
