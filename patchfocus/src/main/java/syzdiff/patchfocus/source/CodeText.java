package syzdiff.patchfocus.source;

import java.util.ArrayList;
import java.util.List;

/** Blanks out the comments of C or assembly text, and keeps every other character in its column. */
public final class CodeText {
  private CodeText() {}

  /**
   * @param inComment whether the first line starts inside a comment
   * @param keepLiterals false to blank the insides of strings and characters too
   */
  public static List<String> strip(List<String> lines, boolean inComment, boolean keepLiterals) {
    List<String> code = new ArrayList<>(lines.size());
    boolean comment = inComment;
    for (String line : lines) {
      char[] text = line.toCharArray();
      char quote = 0;
      int end = text.length;
      for (int i = 0; i < end; i++) {
        if (line.startsWith(comment ? "*/" : "/*", i) && quote == 0) {
          comment = !comment;
          text[i++] = ' ';
          text[i] = ' ';
        } else if (comment) {
          text[i] = text[i] == '\t' ? '\t' : ' ';
        } else if (quote == 0) {
          end = line.startsWith("//", i) ? i : end;
          quote = text[i] == '"' || text[i] == '\'' ? text[i] : 0;
        } else if (text[i] == quote) {
          quote = 0;
        } else {
          int last = text[i] == '\\' && i + 1 < end ? i + 1 : i;
          if (!keepLiterals) {
            text[i] = ' ';
            text[last] = ' ';
          }
          i = last;
        }
      }
      code.add(new String(text, 0, end).stripTrailing());
    }
    return code;
  }
}
