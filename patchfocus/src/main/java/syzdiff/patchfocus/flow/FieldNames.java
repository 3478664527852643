package syzdiff.patchfocus.flow;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.source.SourceTree;

/**
 * Reads from the source which structure fields hold a function, and which fields a call goes
 * through. Offsets alone cannot tell one kind of operation table from another.
 */
final class FieldNames {
  /** What follows the field's name where it is set, also by WRITE_ONCE. */
  private static final Pattern STORED =
      Pattern.compile("[=,]\\s*+&?(?:\\w++->)?(\\w++)\\s*+[,;})]");

  private static final String WRITE_ONCE = "WRITE_ONCE(";

  /** The last field of a chain such as {@code file->f_op->read}, where it is called. */
  private static final Pattern CALL = Pattern.compile("(?:\\.|->)(\\w++)\\s*+\\)?\\(");

  /** The same, where it is read into a variable or given to a macro. */
  private static final Pattern READ = Pattern.compile("(?:\\.|->)(\\w++)\\)?[,;]");

  /** The arguments of a call seldom take more lines. */
  private static final int CALL_LINES = 6;

  /** A field that a line reads, with the number of arguments if it is called there. */
  record Use(SourceLine line, String name, OptionalInt arguments) {}

  private final DebugInfo debugInfo;
  private final SourceTree tree;
  private final Map<String, Map<String, Set<String>>> storesByUnit = new HashMap<>();
  private final Map<String, String> registrarTexts = new HashMap<>();
  private final Map<Symbol, Set<String>> wordsOf = new HashMap<>();

  FieldNames(DebugInfo debugInfo, SourceTree tree) {
    this.debugInfo = debugInfo;
    this.tree = tree;
  }

  /** The fields that the unit with the code at {@code address} assigns this name to. */
  Set<String> holding(String name, long address) {
    return storesAt(address).getOrDefault(name, Set.of());
  }

  /**
   * The fields in which a function keeps the pointer that it is given: those that its file copies
   * the known fields to or, if none is known, those that it sets from a name which is also that of
   * a field, and which it calls.
   */
  Set<String> registeredAs(Set<String> known, Symbol registrar) {
    Set<String> fields = new HashSet<>();
    storesAt(registrar.address())
        .forEach((value, assigned) -> {
          boolean copied = known.contains(value);
          if ((copied || (known.isEmpty() && assigned.contains(value)))
              && wordsOf.computeIfAbsent(registrar, this::words).contains(value)
              && (copied || calls(registrar, value))) {
            fields.addAll(assigned);
          }
        });
    return fields;
  }

  /** The top folder of the unit with the code at an address, such as "net". */
  String subsystemAt(long address) {
    return debugInfo
        .unitAt(address)
        .map(unit -> unit.path().replaceFirst("[^/]*$|/.*", ""))
        .orElse("");
  }

  private boolean calls(Symbol neighbour, String name) {
    return textOf(neighbour).contains(name + "(");
  }

  private String textOf(Symbol registrar) {
    return registrarTexts.computeIfAbsent(pathOf(registrar), tree::text);
  }

  private String pathOf(Symbol function) {
    return debugInfo.unitAt(function.address()).map(Unit::path).orElse("");
  }

  private Set<String> words(Symbol function) {
    String text = textOf(function);
    String name = function.sourceName() + "(";
    for (int at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
      // Only a definition or a prototype starts in the first column.
      if (Character.isLetter(text.charAt(text.lastIndexOf('\n', at) + 1))
          || text.startsWith("\n", at - 1)) {
        String body = text.substring(at, Math.max(at, text.indexOf("\n}", at)));
        return Set.copyOf(List.of(body.split("\\W+")));
      }
    }
    return Set.of();
  }

  private Map<String, Set<String>> storesAt(long address) {
    return debugInfo
        .unitAt(address)
        .map(unit -> storesByUnit.computeIfAbsent(unit.path(), this::stores))
        .orElse(Map.of());
  }

  /** The fields that the source line of each instruction reads. Any thread may call this. */
  Long2ObjectMap<List<Use>> usedAt(long[] addresses) {
    Long2ObjectMap<SourceLine> lines = debugInfo.linesAt(addresses);
    Map<String, List<Long>> byFile = new HashMap<>();
    lines.forEach((address, line) ->
        byFile.computeIfAbsent(line.path(), p -> new ArrayList<>()).add(address));
    Long2ObjectMap<List<Use>> fields = new Long2ObjectOpenHashMap<>();
    byFile.forEach((path, inFile) -> {
      List<String> text = tree.lines(path);
      for (long address : inFile) {
        int line = lines.get(address).line();
        if (line >= 1 && line <= text.size()) {
          fields.put(
              address,
              usedIn(
                  lines.get(address),
                  text.subList(line - 1, Math.min(text.size(), line + CALL_LINES))));
        }
      }
    });
    return fields;
  }

  private static List<Use> usedIn(SourceLine place, List<String> lines) {
    String line = lines.getFirst();
    List<Use> called =
        CALL.matcher(line)
            .results()
            .map(call ->
                new Use(place, call.group(1), arguments(String.join("", lines), call.end())))
            .toList();
    return called.isEmpty()
        ? READ.matcher(line)
            .results()
            .limit(1)
            .map(read -> new Use(place, read.group(1), OptionalInt.empty()))
            .toList()
        : called;
  }

  private static OptionalInt arguments(String text, int start) {
    int commas = 0;
    for (int at = start, depth = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      if (depth < 0) {
        return OptionalInt.of(at == start ? 0 : commas + 1);
      }
      commas += c == ',' && depth == 0 ? 1 : 0;
    }
    return OptionalInt.empty();
  }

  /** Looks only around each operator, since this reads hundreds of files. */
  private Map<String, Set<String>> stores(String path) {
    Map<String, Set<String>> fields = new HashMap<>();
    String text = tree.text(path);
    Matcher stored = STORED.matcher(text);
    IntConsumer add =
        operator -> {
          int end = operator;
          while (end > 0 && text.charAt(end - 1) <= ' ') {
            end--;
          }
          int start = end;
          while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
            start--;
          }
          if (start > 0
              && start < end
              && ".>".indexOf(text.charAt(start - 1)) >= 0
              && stored.region(operator, text.length()).lookingAt()) {
            fields
                .computeIfAbsent(stored.group(1), name -> new HashSet<>())
                .add(text.substring(start, end));
          }
        };
    for (int at = text.indexOf('='); at >= 0; at = text.indexOf('=', at + 1)) {
      add.accept(at);
    }
    for (int at = text.indexOf(WRITE_ONCE); at >= 0; at = text.indexOf(WRITE_ONCE, at + 1)) {
      add.accept(Math.max(at, text.indexOf(',', at)));
    }
    return fields;
  }
}
