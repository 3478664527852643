package syzdiff.patchfocus.source;

import java.util.regex.Pattern;
import syzdiff.prog.api.Internal;

/**
 * A simple statement, a label, or the head of a compound statement, with the lines that it spans.
 *
 * @param indent its first column, with tabs of 8
 * @param text its code on one line
 */
public record Statement(int first, int last, int indent, String text) {
  private static final Pattern IF = Pattern.compile("(}\\s*)?(else\\s+)?if\\s*\\(");
  private static final Pattern JUMP = Pattern.compile("(return|goto|break|continue)\\b");
  private static final Pattern PUNCTUATION = Pattern.compile("[{}; ]*+(else|do)?[{ ]*+");
  private static final Pattern ASSIGNMENT = Pattern.compile("[^\\s=]++\\s*+([-+|&^*/%]|<<|>>)?=");
  private static final Pattern CASE = Pattern.compile("(case\\b|default\\s*:)");
  private static final Pattern LABEL = Pattern.compile("\\w++\\s*+:");

  @Internal
  public boolean isLabel() {
    return !isCase() && LABEL.matcher(text).matches();
  }

  public boolean isIf() {
    return IF.matcher(text).lookingAt();
  }

  public boolean isJump() {
    return JUMP.matcher(text).lookingAt();
  }

  /** False for a declaration with an initial value. */
  public boolean isAssignment() {
    return ASSIGNMENT.matcher(text).lookingAt();
  }

  public boolean isCase() {
    return CASE.matcher(text).lookingAt();
  }

  /** Braces and the like, which do nothing, whatever code the compiler files under them. */
  public boolean isPunctuation() {
    return PUNCTUATION.matcher(text).matches();
  }
}
