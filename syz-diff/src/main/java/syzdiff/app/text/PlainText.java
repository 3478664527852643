package syzdiff.app.text;

import java.util.regex.Pattern;

/** Removes the characters with which text could steer a terminal or disguise itself. */
public final class PlainText {
  private static final Pattern CONTROLS =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}\\uFFFE\\uFFFF&&[^\\n\\t]]");

  private PlainText() {}

  /** Keeps line breaks and tabs. */
  public static String block(String text) {
    return CONTROLS.matcher(text.replace("\r\n", "\n")).replaceAll("?");
  }

  /** As one line. */
  public static String line(String text) {
    return block(text).replace('\n', ' ').replace('\t', ' ');
  }
}
