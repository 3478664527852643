package syzdiff.patchfocus.compare;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Section;
import syzdiff.patchfocus.binary.Symbol;

/** Names the symbols and addresses of one build in a way that holds across builds. */
final class Names {
  /** What the compiler, __COUNTER__ and __LINE__ add to a name. */
  private static final Pattern SERIAL = Pattern.compile("\\.\\d++|(?<=[a-z_])\\d++$");

  private static final Pattern LINE_NUMBER = Pattern.compile(":\\d");
  private static final CharMatcher TEXT = CharMatcher.inRange('\1', '~');
  private static final int MAX_STRING = 1024;

  /** The last byte before a label, and what rounding it up to a page or a huge page adds. */
  private static final List<Long> LABEL_OFFSETS = List.of(-1L, (1L << 12) - 1, (1L << 21) - 1);

  private final KernelBinary binary;
  private final Map<String, String> renames = new HashMap<>();
  private final Map<Symbol, String> stable = new HashMap<>();
  private final long perCpuSize;

  Names(KernelBinary binary) {
    this.binary = binary;
    perCpuSize =
        binary.image().sections().stream()
            .filter(section -> section.name().equals(".data..percpu") && section.address() == 0)
            .mapToLong(Section::size)
            .sum();
  }

  KernelBinary binary() {
    return binary;
  }

  /** From now on, calls a function by its name in the other build. */
  void rename(String from, String to) {
    renames.put(from, to);
    stable.clear();
  }

  /** Symbols of the same file and name are told apart by their order. */
  Map<String, Symbol> index(List<Symbol> symbols) {
    Map<String, Symbol> index = new LinkedHashMap<>();
    Map<String, Integer> counts = new HashMap<>();
    for (Symbol symbol : symbols) {
      String key = symbol.file() + ":" + of(symbol);
      index.put(key + "#" + counts.merge(key, 1, Integer::sum), symbol);
    }
    return index;
  }

  /**
   * Where one of several namesakes comes or goes, such as the __msg of an error message, their
   * order no longer pairs them. Gives equal ones the same key in both indexes, and the rest in
   * order.
   */
  static void pairNamesakes(
      Map<String, Symbol> ours, Map<String, Symbol> theirs, BiPredicate<Symbol, Symbol> equal) {
    List<String> groups =
        Sets.symmetricDifference(ours.keySet(), theirs.keySet()).stream()
            .filter(key -> !key.endsWith("#1"))
            .map(key -> key.substring(0, key.lastIndexOf('#') + 1))
            .distinct()
            .toList();
    for (String group : groups) {
      List<Symbol> others = takeGroup(theirs, group);
      int unpaired = 0;
      for (Symbol own : takeGroup(ours, group)) {
        Optional<Symbol> twin = others.stream().filter(other -> equal.test(own, other)).findFirst();
        String key = twin.isPresent() ? group + "at " + own.address() : group + ++unpaired;
        ours.put(key, own);
        twin.ifPresent(other -> theirs.put(key, other));
        twin.ifPresent(others::remove);
      }
      for (int index = 0; index < others.size(); index++) {
        theirs.put(group + (index + 1), others.get(index));
      }
    }
  }

  private static List<Symbol> takeGroup(Map<String, Symbol> index, String group) {
    List<Symbol> symbols = new ArrayList<>();
    while (index.containsKey(group + (symbols.size() + 1))) {
      symbols.add(index.remove(group + (symbols.size() + 1)));
    }
    return symbols;
  }

  boolean isAddress(long value) {
    return binary.isAddress(value);
  }

  /** Per-CPU variables have small addresses, which only a pair of builds can tell from numbers. */
  boolean mayBePerCpu(long value) {
    return value > 0 && value < perCpuSize && binary.symbols().at(value) != null;
  }

  /** The same in both builds for addresses of the same thing. */
  int hashOf(long address) {
    Symbol symbol = binary.symbols().at(address);
    if (symbol != null) {
      // Code moves within a function, but a field's offset matters.
      return of(symbol).hashCode() + (symbol.function() ? 0 : (int) (address - symbol.address()));
    }
    if (binary.symbols().isLabel(address)) {
      return 0;
    }
    int jumps = hashOfJumpTable(address);
    if (jumps != 0) {
      return jumps;
    }
    // The first bytes of a pointer can look like a short string.
    ByteBuffer word = binary.image().read(address, Long.BYTES);
    if (word.limit() == Long.BYTES && isAddress(word.getLong(0))) {
      return 0;
    }
    String text = binary.image().stringAt(address, MAX_STRING);
    if (text.isEmpty() || !TEXT.matchesAllOf(text)) {
      return 0;
    }
    // KASAN's frame descriptions and some messages hold line numbers.
    return LINE_NUMBER.matcher(text).find()
        ? CharMatcher.inRange('0', '9').removeFrom(text).hashCode()
        : text.hashCode();
  }

  /** Every way in which the source can name an address: by a label, or from a symbol. */
  Set<String> placesOf(long address) {
    Set<String> places = new HashSet<>(binary.symbols().labelsAt(address));
    for (long offset : LABEL_OFFSETS) {
      binary
          .symbols()
          .labelsAt(address - offset)
          .forEach(label -> places.add(label + " " + offset));
    }
    for (long inside : new long[] {address, address - 1}) {
      Symbol symbol = binary.symbols().at(inside);
      if (symbol != null) {
        places.add(of(symbol) + "+" + (address - symbol.address()));
      }
    }
    return places;
  }

  /** 0 unless the address holds pointers into a function. */
  private int hashOfJumpTable(long address) {
    ByteBuffer entries = binary.image().read(address, Integer.MAX_VALUE);
    String owner = "";
    int hash = 0;
    for (int at = 0; at + 8 <= entries.limit(); at += 8) {
      long target = entries.getLong(at);
      Symbol part = isAddress(target) ? binary.symbols().at(target) : null;
      if (part == null || !part.function() || (at > 0 && !part.sourceName().equals(owner))) {
        break;
      }
      owner = part.sourceName();
      hash = 31 * hash + 1 + (int) (target - part.address());
    }
    return hash;
  }

  private String of(Symbol symbol) {
    return stable.computeIfAbsent(
        symbol,
        key -> {
          String source = key.sourceName();
          String name =
              renames.getOrDefault(source, source) + key.name().substring(source.length());
          boolean numbered = name.indexOf('.') > 0 || name.startsWith("__UNIQUE_ID");
          return numbered ? SERIAL.matcher(name).replaceAll("") : name;
        });
  }
}
