package syzdiff.patchfocus.focus;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.patchfocus.source.BracedDefinition;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.Statement;

/**
 * Reads under which numbers and names one file registers a handler: the entry of its table, the
 * tables that own that one, and the calls that pass it on.
 */
final class RegistrationLines {
  /** From a handler to its table, to the family of that, and to the call that registers it. */
  private static final int MAX_DEPTH = 3;

  /** A function with more mentions is a default, which is registered for nothing in particular. */
  private static final int MAX_MENTIONS = 6;

  private static final Pattern NAME = Pattern.compile("(\\w++)(\\[[^=]*])?(\\s++__\\w++)*+\\s*+=");
  private static final Pattern ADDRESS = Pattern.compile("&(\\w++)\\s*+,");
  private static final Pattern CALL = Pattern.compile("\\b[a-z_]\\w*+\\(");

  private final CFile file;
  private final BitSet lines = new BitSet();
  private final Set<String> followed = new HashSet<>();

  private RegistrationLines(CFile file) {
    this.file = file;
  }

  /** The lines that say how a function is addressed. */
  static BitSet ofHandler(CFile file, String function) {
    RegistrationLines found = new RegistrationLines(file);
    found.addMentions(function, MAX_DEPTH);
    return found.lines;
  }

  /** The lines of the table entry around a line; none outside a table. */
  static BitSet ofEntry(CFile file, int line) {
    RegistrationLines found = new RegistrationLines(file);
    file.declarationAt(line)
        .filter(table -> table.head().contains("="))
        .ifPresent(table -> found.addEntry(table, line));
    return found.lines;
  }

  private void addMentions(String name, int depth) {
    if (depth == 0 || !followed.add(name)) {
      return;
    }
    Pattern mention = Pattern.compile("(?<![\\w.>])" + name + "\\s*+([,;)}]|$)");
    int[] found =
        IntStream.rangeClosed(1, file.size())
            .filter(
                line -> file.code(line).contains(name) && mention.matcher(file.code(line)).find())
            .toArray();
    for (int line : found.length > MAX_MENTIONS ? new int[0] : found) {
      file.functionAt(line).ifPresent(function -> addCall(file.statements(function), line));
      file.declarationAt(line).ifPresent(table -> addTable(table, line, depth));
    }
  }

  /** A handler that is put into a local structure is registered by the next call. */
  private void addCall(List<Statement> statements, int line) {
    List<Statement> rest = statements.stream().filter(s -> s.last() >= line).toList();
    if (rest.isEmpty() || rest.getFirst().first() > line) {
      return;
    }
    Stream<Statement> next =
        rest.getFirst().text().startsWith(".")
            ? rest.stream().filter(statement -> CALL.matcher(statement.text()).find()).limit(1)
            : Stream.empty();
    Stream.concat(Stream.of(rest.getFirst()), next)
        .forEach(statement -> lines.set(statement.first(), statement.last() + 1));
  }

  private void addTable(BracedDefinition table, int line, int depth) {
    for (int own : addEntry(table, line).toArray()) {
      // Operations may point to their kind, which holds the name.
      ADDRESS.matcher(file.code(own)).results().forEach(kind -> addKind(kind.group(1)));
    }
    nameOf(table).ifPresent(name -> addMentions(name, depth - 1));
  }

  private void addKind(String name) {
    IntStream.rangeClosed(1, file.size())
        .filter(line -> file.code(line).contains(name))
        .mapToObj(file::declarationAt)
        .flatMap(Optional::stream)
        .filter(kind -> !kind.head().contains("[") && nameOf(kind).equals(Optional.of(name)))
        .forEach(kind -> lines.set(kind.first(), kind.last() + 1));
  }

  private static Optional<String> nameOf(BracedDefinition table) {
    return NAME.matcher(table.head()).results().findFirst().map(name -> name.group(1));
  }

  /**
   * An entry of an array is the braces around the line, or else the line; a struct is one entry.
   */
  private IntStream addEntry(BracedDefinition table, int line) {
    int first = table.first();
    int last = table.last();
    if (table.head().contains("[")) {
      int depth = 0;
      for (int at = table.first(); at <= table.last(); at++) {
        first = depth <= 1 && at <= line ? at : first;
        depth += file.code(at).chars().map(c -> c == '{' ? 1 : c == '}' ? -1 : 0).sum();
        if (depth <= 1 && at >= line) {
          last = at;
          break;
        }
      }
    }
    lines.set(first, last + 1);
    return IntStream.rangeClosed(first, last);
  }
}
