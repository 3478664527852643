package syzdiff.checks;

import syzdiff.prog.random.Dice;

/** Breaks valid input in small ways, to see that parsers refuse it in good order. */
final class Damage {
  private static final String PUNCTUATION = "()[]{}<>,:=&@/'\"`\\#$-+|!09\n \0\377";

  private Damage() {}

  static String apply(Dice dice, String valid) {
    StringBuilder text = new StringBuilder(valid);
    for (int edits = 1 + dice.below(3); edits > 0 && !text.isEmpty(); edits--) {
      int at = dice.below(text.length());
      int from = dice.below(valid.length());
      String piece = valid.substring(from, Math.min(valid.length(), from + 1 + dice.below(20)));
      char mark = PUNCTUATION.charAt(dice.below(PUNCTUATION.length()));
      switch (dice.below(8)) {
        case 0 -> text.delete(at, at + 1 + dice.below(8));
        case 1 -> text.insert(at, piece);
        case 2 -> text.insert(at, mark);
        case 3 -> text.setCharAt(at, mark);
        case 4 -> text.insert(at, "9".repeat(1 + dice.below(19)));
        case 5 -> text.setCharAt(at, (char) dice.below(256));
        case 6 -> moveLine(text, at, dice);
        default -> swapWord(text, at, piece);
      }
    }
    return dice.oneIn(10) ? text.substring(0, dice.below(text.length() + 1)) : text.toString();
  }

  private static void moveLine(StringBuilder text, int at, Dice dice) {
    int start = text.lastIndexOf("\n", at - 1) + 1;
    int end = Math.max(start, text.indexOf("\n", at) + 1);
    String line = text.substring(start, end);
    text.delete(start, end);
    text.insert(text.lastIndexOf("\n", dice.below(text.length() + 1)) + 1, line);
  }

  /** Mostly keeps the syntax, so that the stages after the parser get their share. */
  private static void swapWord(StringBuilder text, int at, String donor) {
    int start = at;
    int end = at;
    while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
      start--;
    }
    while (end < text.length() && Character.isJavaIdentifierPart(text.charAt(end))) {
      end++;
    }
    text.replace(start, end, donor.replaceFirst("(?s)^\\w*\\W+(\\w+).*", "$1"));
  }
}
