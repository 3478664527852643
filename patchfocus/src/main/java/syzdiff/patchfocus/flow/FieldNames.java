package syzdiff.patchfocus.flow;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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
  private static final Pattern STORE =
      Pattern.compile("[.>](\\w++)\\s*+=\\s*+&?(?:\\w++->)?(\\w++)\\s*+[,;}]");

  /** The last field of a chain such as {@code file->f_op->read}, where it is called. */
  private static final Pattern CALL = Pattern.compile("(?:\\.|->)(\\w++)\\s*+\\)?\\(");

  /** The same, where it is read into a variable or given to a macro. */
  private static final Pattern READ = Pattern.compile("(?:\\.|->)(\\w++)\\)?[,;]");

  private static final Pattern ANY_CALL = Pattern.compile("\\b(\\w++)\\(");

  private final DebugInfo debugInfo;
  private final SourceTree tree;
  private final Map<String, Map<String, Set<String>>> storesByUnit = new HashMap<>();
  private final Map<String, Set<String>> callsByUnit = new HashMap<>();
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
   * the known fields to or, if none is known, those that it sets from a name of the same spelling
   * and also calls.
   */
  Set<String> registeredAs(Set<String> known, Symbol registrar) {
    Set<String> fields = new HashSet<>();
    storesAt(registrar.address())
        .forEach((value, assigned) -> {
          boolean copied = known.contains(value);
          if ((copied || (known.isEmpty() && assigned.contains(value) && calls(registrar, value)))
              && wordsOf.computeIfAbsent(registrar, this::words).contains(value)) {
            fields.addAll(copied ? assigned : Set.of(value));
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
    return callsByUnit
        .computeIfAbsent(
            pathOf(neighbour),
            path ->
                ANY_CALL
                    .matcher(tree.text(path))
                    .results()
                    .map(m -> m.group(1))
                    .collect(Collectors.toSet()))
        .contains(name);
  }

  private String pathOf(Symbol function) {
    return debugInfo.unitAt(function.address()).map(Unit::path).orElse("");
  }

  private Set<String> words(Symbol function) {
    String text = tree.text(pathOf(function));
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

  /** The fields that the source line of each instruction reads. */
  Long2ObjectMap<List<String>> usedAt(long[] addresses) {
    Long2ObjectMap<SourceLine> lines = debugInfo.linesAt(addresses);
    Map<String, List<Long>> byFile = new HashMap<>();
    lines.forEach((address, line) ->
        byFile.computeIfAbsent(line.path(), p -> new ArrayList<>()).add(address));
    Long2ObjectMap<List<String>> fields = new Long2ObjectOpenHashMap<>();
    byFile.forEach((path, inFile) -> {
      List<String> text = tree.lines(path);
      for (long address : inFile) {
        int line = lines.get(address).line();
        if (line >= 1 && line <= text.size()) {
          fields.put(address, usedIn(text.get(line - 1)));
        }
      }
    });
    return fields;
  }

  private static List<String> usedIn(String line) {
    List<String> called = CALL.matcher(line).results().map(match -> match.group(1)).toList();
    return called.isEmpty()
        ? READ.matcher(line).results().limit(1).map(match -> match.group(1)).toList()
        : called;
  }

  private Map<String, Set<String>> stores(String path) {
    Map<String, Set<String>> fields = new HashMap<>();
    for (Matcher store = STORE.matcher(tree.text(path)); store.find(); ) {
      fields.computeIfAbsent(store.group(2), name -> new HashSet<>()).add(store.group(1));
    }
    return fields;
  }
}
