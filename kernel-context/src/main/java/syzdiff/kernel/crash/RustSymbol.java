package syzdiff.kernel.crash;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;

/**
 * Reads a symbol in Rust's "v0" mangling, which the kernel prints as it is. The name that comes out
 * has no generic arguments and no hashes, so it is the same in every build.
 */
final class RustSymbol {
  private static final String PREFIX = "_R";

  /** References back to earlier parts could otherwise loop, or multiply the work. */
  private static final int MAX_STEPS = 500;

  private final String text;
  private int at;
  private int steps;

  private RustSymbol(String text) {
    this.text = text;
  }

  /** Such as {@code rust_binder::process::Process::ioctl}. Any other symbol stays as it is. */
  static String demangle(String symbol) {
    try {
      return symbol.startsWith(PREFIX)
          ? new RustSymbol(symbol.substring(PREFIX.length())).name()
          : symbol;
    } catch (IndexOutOfBoundsException | IllegalArgumentException notRust) {
      return symbol;
    }
  }

  /** A path or a type: the two start with different letters. */
  private String name() {
    checkArgument(++steps <= MAX_STEPS);
    char tag = text.charAt(at++);
    return switch (tag) {
      case 'C' -> identifier();
      case 'N' -> {
        at++;
        String parent = name();
        String own = identifier();
        // A closure has no name.
        yield own.isEmpty() ? parent : parent + "::" + own;
      }
      case 'M', 'X' -> {
        skipNumber('s');
        name();
        yield tag == 'M' ? name() : firstOfTwo();
      }
      case 'Y' -> firstOfTwo();
      case 'I' -> {
        String generic = name();
        skipList();
        yield generic;
      }
      case 'B' -> backReference();
      case 'R', 'Q' -> {
        skipNumber('L');
        yield name();
      }
      case 'P', 'O', 'S' -> name();
      case 'A' -> {
        String element = name();
        skipConstant();
        yield element;
      }
      case 'T' -> {
        skipList();
        yield "tuple";
      }
      case 'F' -> function();
      case 'D' -> traitObject();
      default -> {
        checkArgument(Ascii.isLowerCase(tag));
        yield "primitive";
      }
    };
  }

  /** A type, and then the trait that it implements. */
  private String firstOfTwo() {
    String type = name();
    name();
    return type;
  }

  private String backReference() {
    int target = number();
    int resume = at;
    at = target;
    String name = name();
    at = resume;
    return name;
  }

  private String function() {
    skipNumber('G');
    take('U');
    if (take('K') && !take('C')) {
      identifier();
    }
    skipList();
    name();
    return "fn";
  }

  private String traitObject() {
    skipNumber('G');
    String first = "";
    while (!take('E')) {
      String trait = name();
      first = first.isEmpty() ? trait : first;
      while (take('p')) {
        identifier();
        name();
      }
    }
    skipNumber('L');
    return first;
  }

  private void skipList() {
    while (!take('E')) {
      if (take('K')) {
        skipConstant();
      } else if (!skipNumber('L')) {
        name();
      }
    }
  }

  /** A placeholder, or else a reference or a typed value, both of which end in an underscore. */
  private void skipConstant() {
    if (!take('p')) {
      skipPastUnderscore();
    }
  }

  private String identifier() {
    skipNumber('s');
    take('u');
    int start = at;
    // A length has no leading zero, so a zero is whole.
    if (!take('0')) {
      while (Character.isDigit(text.charAt(at))) {
        at++;
      }
    }
    int length = Integer.parseInt(text.substring(start, at));
    take('_');
    at += length;
    return text.substring(at - length, at);
  }

  /** In base 62, less one, and ended by an underscore. */
  private int number() {
    int value = -1;
    while (!take('_')) {
      char digit = text.charAt(at++);
      value =
          Math.max(value, 0) * 62
              + Character.digit(digit, 36)
              + (Ascii.isUpperCase(digit) ? 26 : 0);
    }
    return value + 1;
  }

  private boolean skipNumber(char tag) {
    boolean present = take(tag);
    if (present) {
      skipPastUnderscore();
    }
    return present;
  }

  private void skipPastUnderscore() {
    at = text.indexOf('_', at) + 1;
    checkArgument(at > 0);
  }

  private boolean take(char wanted) {
    boolean there = at < text.length() && text.charAt(at) == wanted;
    at += there ? 1 : 0;
    return there;
  }
}
