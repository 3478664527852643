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
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.source.SourceTree;

/**
 * Reads from the source which structure fields hold a function, and which fields a call goes
 * through. Offsets alone cannot tell one kind of operation table from another.
 */
final class FieldNames {
  private static final Pattern STORE = Pattern.compile("[.>](\\w++)\\s*+=\\s*+&?(\\w++)\\s*+[,;}]");

  /** The last field of a chain such as {@code file->f_op->read}. */
  private static final Pattern USE = Pattern.compile("(?:\\.|->)(\\w++)\\s*+(?:[(,;]|\\)\\s*+[(;,])");

  private final DebugInfo debugInfo;
  private final SourceTree tree;
  private final Map<String, Map<String, Set<String>>> storesByUnit = new HashMap<>();

  FieldNames(DebugInfo debugInfo, SourceTree tree) {
    this.debugInfo = debugInfo;
    this.tree = tree;
  }

  /** The fields that the unit with the code at {@code address} assigns a function to. */
  Set<String> holding(Symbol function, long address) {
    return debugInfo
        .unitAt(address)
        .map(unit -> storesByUnit.computeIfAbsent(unit.path(), this::stores))
        .map(stores -> stores.get(function.sourceName()))
        .orElse(Set.of());
  }

  /** The fields that the source line of each instruction reads. */
  Long2ObjectMap<List<String>> usedAt(long[] addresses) {
    Long2ObjectMap<SourceLine> lines = debugInfo.linesAt(addresses);
    Map<String, List<Long>> byFile = new HashMap<>();
    lines.forEach((address, line) -> byFile.computeIfAbsent(line.path(), p -> new ArrayList<>()).add(address));
    Long2ObjectMap<List<String>> fields = new Long2ObjectOpenHashMap<>();
    byFile.forEach(
        (path, inFile) -> {
          List<String> text = tree.lines(path);
          for (long address : inFile) {
            int line = lines.get(address).line();
            if (line >= 1 && line <= text.size()) {
              fields.put(address, USE.matcher(text.get(line - 1)).results().map(m -> m.group(1)).toList());
            }
          }
        });
    return fields;
  }

  private Map<String, Set<String>> stores(String path) {
    Map<String, Set<String>> fields = new HashMap<>();
    for (Matcher store = STORE.matcher(tree.text(path)); store.find(); ) {
      fields.computeIfAbsent(store.group(2), name -> new HashSet<>()).add(store.group(1));
    }
    return fields;
  }
}
