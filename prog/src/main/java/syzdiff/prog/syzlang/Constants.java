package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The one namespace of symbolic constants, filled from .const files and {@code define} lines. */
final class Constants {
  static final String ARCH = "amd64";
  static final int POINTER_SIZE = 8;

  private static final String UNDEFINED = "???";

  private final Diagnostics diagnostics;
  private final Map<String, Long> values = new HashMap<>(Map.of("PTR_SIZE", (long) POINTER_SIZE));
  private final Map<String, Position> origins = new HashMap<>();
  private final Set<String> undefined = new HashSet<>();

  Constants(Diagnostics diagnostics) {
    this.diagnostics = diagnostics;
  }

  @Nullable Long value(String name) {
    return values.get(name);
  }

  /** Whether some file lists the name, even if only to say that it has no value here. */
  boolean isListed(String name) {
    return values.containsKey(name) || undefined.contains(name);
  }

  Map<String, Long> values() {
    return values;
  }

  /** Evaluates a {@code define}. Where a .const file lists the name, a C compiler already has. */
  void define(Declaration.Define define) {
    if (!isListed(define.name())) {
      diagnostics.attempt(
          () -> define(define.at(), define.name(), DefineExpression.evaluate(define, values)));
    }
  }

  private void define(Position at, String name, long value) {
    Long earlier = values.putIfAbsent(name, value);
    if (earlier == null) {
      origins.put(name, at);
    } else if (earlier != value) {
      Object origin = origins.containsKey(name) ? origins.get(name) : "its built-in definition";
      diagnostics.error(at, name + " is " + value + " here but " + earlier + " at " + origin);
    }
  }

  /** Reads a .const file. One that {@code yields} only adds names that have no value yet. */
  void read(SourceFile file, boolean yields) {
    // A checkout may still hold files of an older kind, one for each architecture.
    boolean applies =
        file.origin() == SourceFile.Origin.OWN || file.name().endsWith("_" + ARCH + ".const");
    int number = 0;
    for (String raw : pieces(file.text(), '\n')) {
      number++;
      int comment = raw.indexOf('#');
      String line = comment < 0 ? raw : raw.substring(0, comment);
      if (line.isBlank()) {
        continue;
      }
      Position at = new Position(file.name(), number, 1);
      int equals = line.indexOf('=');
      if (equals < 1) {
        diagnostics.error(at, "expected NAME = value");
        continue;
      }
      String name = line.substring(0, equals).strip();
      List<String> items = pieces(line.substring(equals + 1), ',');
      if (name.equals("arches")) {
        applies = items.contains(ARCH);
      } else if (!yields || !values.containsKey(name)) {
        entry(at, name, applies ? valueHere(items) : UNDEFINED);
      }
    }
  }

  private void entry(Position at, String name, String value) {
    if (value.equals(UNDEFINED)) {
      undefined.add(name);
      return;
    }
    try {
      define(at, name, Lexer.integer(value));
    } catch (NumberFormatException e) {
      diagnostics.error(at, "the value of " + name + " is not a 64-bit integer: " + value);
    }
  }

  /** Picks from items such as {@code 5}, {@code amd64:2} and {@code arm:arm64:???}. */
  private static String valueHere(List<String> items) {
    String value = UNDEFINED;
    for (String item : items) {
      if (item.indexOf(':') < 0) {
        value = item;
      } else if (item.startsWith(ARCH + ":") || item.contains(":" + ARCH + ":")) {
        return item.substring(item.lastIndexOf(':') + 1);
      }
    }
    return value;
  }

  private static List<String> pieces(String text, char separator) {
    List<String> pieces = new ArrayList<>();
    for (int from = 0; from <= text.length(); ) {
      int found = text.indexOf(separator, from);
      int to = found < 0 ? text.length() : found;
      pieces.add(text.substring(from, to).strip());
      from = to + 1;
    }
    return pieces;
  }
}
