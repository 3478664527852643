package syzdiff.patchfocus.binary;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** The symbol table, with one symbol for each address and cold parts joined to their functions. */
public final class Symbols {
  private static final int ENTRY_SIZE = 24;
  private static final int TYPE_OBJECT = 1;
  private static final int TYPE_FUNCTION = 2;
  private static final int TYPE_FILE = 4;
  private static final int SECTION_UNDEFINED = 0;
  private static final int SECTION_ABSOLUTE = 0xfff1;

  /** The aliases that module_init and module_exit give a module's functions. */
  private static final Set<String> MODULE_ENTRIES = Set.of("init_module", "cleanup_module");

  private final Map<String, Symbol> byName = new HashMap<>();
  private final Long2ObjectMap<List<String>> labels = new Long2ObjectOpenHashMap<>();
  private final Long2ObjectMap<Symbol> coldParts = new Long2ObjectOpenHashMap<>();
  private final Long2ObjectMap<Symbol> hotParts = new Long2ObjectOpenHashMap<>();
  private final List<Symbol> sorted = new ArrayList<>();
  private final long[] starts;

  /** The symbol table of one ELF file. */
  record Table(ByteBuffer entries, ByteBuffer names) {
    static Table of(Image image) {
      return new Table(image.bytesOf(".symtab"), image.bytesOf(".strtab"));
    }

    String name(int at) {
      return Image.string(names, entries.getInt(at), Integer.MAX_VALUE);
    }

    int section(int at) {
      return entries.getChar(at + 6);
    }

    List<String> undefined() {
      return IntStream.range(1, entries.limit() / ENTRY_SIZE)
          .map(index -> index * ENTRY_SIZE)
          .filter(at -> section(at) == SECTION_UNDEFINED)
          .mapToObj(this::name)
          .toList();
    }
  }

  Symbols(Table kernel, List<Table> modules) {
    Long2ObjectMap<Symbol> byAddress = new Long2ObjectOpenHashMap<>();
    Map<String, Symbol> functions = new HashMap<>();
    // The kernel comes last, so that no module hides one of its names.
    modules.forEach(module -> read(module, true, byAddress, functions));
    read(kernel, false, byAddress, functions);
    sorted.addAll(byAddress.values());
    sorted.sort(Comparator.comparingLong(Symbol::address));
    starts = sorted.stream().mapToLong(Symbol::address).toArray();
    for (Symbol cold : sorted) {
      int suffix = cold.function() ? cold.name().indexOf(".cold") : -1;
      if (suffix > 0) {
        String name = ":" + cold.name().substring(0, suffix);
        Symbol hot = functions.getOrDefault(cold.file() + name, functions.get(name));
        if (hot != null && byAddress.containsKey(hot.address())) {
          coldParts.put(hot.address(), cold);
          hotParts.put(cold.address(), byAddress.get(hot.address()));
        }
      }
    }
  }

  private void read(
      Table source,
      boolean module,
      Long2ObjectMap<Symbol> byAddress,
      Map<String, Symbol> functions) {
    ByteBuffer table = source.entries();
    String file = "";
    for (int at = 0; at + ENTRY_SIZE <= table.limit(); at += ENTRY_SIZE) {
      String name = source.name(at);
      int type = table.get(at + 4) & 0xf;
      boolean local = (table.get(at + 4) & 0xf0) == 0;
      boolean imported =
          module
              && (source.section(at) == SECTION_ABSOLUTE
                  || source.section(at) == SECTION_UNDEFINED);
      if (type == TYPE_FILE) {
        file = name;
      } else if (!imported
          && !name.isEmpty()
          && !name.startsWith("__pfx_")
          && !name.startsWith("__cfi_")) {
        long address = table.getLong(at + 8);
        Symbol symbol =
            new Symbol(
                name, local ? file : "", address, table.getLong(at + 16), type == TYPE_FUNCTION);
        // Global symbols come last, so they win among aliases and among equal names.
        byName.put(name, symbol);
        if (symbol.size() > 0 && (type == TYPE_OBJECT || type == TYPE_FUNCTION)) {
          byAddress.merge(address, symbol, Symbols::preferred);
        } else {
          labels.computeIfAbsent(address, key -> new ArrayList<>(1)).add(name);
        }
        if (symbol.function()) {
          functions.put(symbol.file() + ":" + name, symbol);
        }
      }
    }
  }

  /** Picks among aliases in a way that does not depend on the table's order. */
  private static Symbol preferred(Symbol a, Symbol b) {
    Comparator<Symbol> order =
        Comparator.comparing((Symbol symbol) -> !symbol.name().startsWith("__x64_sys_"))
            .thenComparing(symbol -> MODULE_ENTRIES.contains(symbol.name()))
            .thenComparing(symbol -> !symbol.file().isEmpty())
            .thenComparing(Symbol::name);
    return order.compare(a, b) <= 0 ? a : b;
  }

  /** Any symbol, also an alias or a label of the linker's. */
  public Optional<Symbol> named(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** The functions and variables of this name. Each file may have a static one. */
  @Internal
  public List<Symbol> allNamed(String name) {
    return sorted.stream().filter(symbol -> symbol.name().equals(name)).toList();
  }

  /** In address order, without the cold parts. */
  public List<Symbol> functions() {
    return sorted.stream().filter(s -> s.function() && !hotParts.containsKey(s.address())).toList();
  }

  /** In address order. */
  public List<Symbol> variables() {
    return sorted.stream().filter(symbol -> !symbol.function()).toList();
  }

  /** The function, cold part or variable that holds an address. */
  public @Nullable Symbol at(long address) {
    int index = Arrays.binarySearch(starts, address);
    index = index < 0 ? -index - 2 : index;
    return index >= 0 && sorted.get(index).contains(address) ? sorted.get(index) : null;
  }

  /** The function that holds an address, in its main or its cold part. */
  public @Nullable Symbol functionAt(long address) {
    Symbol symbol = at(address);
    return symbol == null || !symbol.function()
        ? null
        : hotParts.getOrDefault(symbol.address(), symbol);
  }

  /** Whether a symbol without a size, such as one of the linker's, is at exactly this address. */
  public boolean isLabel(long address) {
    return labels.containsKey(address);
  }

  /** The names of those symbols. */
  @Internal
  public List<String> labelsAt(long address) {
    return Collections.unmodifiableList(labels.getOrDefault(address, List.of()));
  }

  /** The function itself, then its cold part if it has one. */
  public List<Symbol> parts(Symbol function) {
    Symbol cold = coldParts.get(function.address());
    return cold == null ? List.of(function) : List.of(function, cold);
  }
}
