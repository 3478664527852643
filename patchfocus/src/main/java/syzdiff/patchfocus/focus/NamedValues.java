package syzdiff.patchfocus.focus;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.patchfocus.source.Includes;
import syzdiff.patchfocus.source.SourceTree;

/** The values of enum constants and of plain macros, as one file sees them. Thread-safe. */
final class NamedValues {
  private static final String LITERAL =
      "(0[xX]\\p{XDigit}{1,16}+|[1-9]\\d{0,17}+|0[0-7]{0,20}+)[uUlL]*+\\b";
  private static final Pattern NUMBER = Pattern.compile("\\b" + LITERAL);
  private static final Pattern PLAIN =
      Pattern.compile("\\(?(BIT\\(|1[uUlL]*+ ?<< ?)?" + LITERAL + "\\)*+");
  private static final Pattern TEXT = Pattern.compile("\"([^\"]++)\"");
  private static final Pattern DEFINE =
      Pattern.compile("#[ \\t]*+define[ \\t]++(\\w++)[ \\t]++([^/\\n]++)");

  /** The numbers of an interface are in a header that its code includes, or in one behind that. */
  private static final int INCLUDE_DEPTH = 2;

  private static final int MAX_ALIASES = 4;

  private final DebugInfo debugInfo;
  private final SourceTree tree;
  private final Includes includes;
  private final Map<String, Header> headers = new HashMap<>();
  private final Map<String, List<Header>> visible = new HashMap<>();
  private final Map<String, Map<String, Long>> enums = new HashMap<>();

  private record Header(Map<String, String> macros, List<String> includes) {}

  NamedValues(DebugInfo debugInfo, SourceTree tree) {
    this.debugInfo = debugInfo;
    this.tree = tree;
    includes = new Includes(tree, Set.of());
  }

  /** The integers that are written out in some code. */
  static List<Long> literals(String code) {
    return NUMBER.matcher(code).results().map(number -> parse(number.group(1))).toList();
  }

  synchronized Optional<Long> number(String path, String name) {
    String body = expand(path, name);
    Matcher plain = PLAIN.matcher(body);
    if (plain.matches()) {
      long value = parse(plain.group(2));
      return Optional.of(plain.group(1) == null ? value : 1L << value);
    }
    return Optional.ofNullable(enums.computeIfAbsent(path, this::enumsOf).get(body));
  }

  /** The string that a macro stands for, such as the name of a netlink family. */
  synchronized Optional<String> text(String path, String name) {
    Matcher text = TEXT.matcher(expand(path, name));
    return text.matches() ? Optional.of(text.group(1)) : Optional.empty();
  }

  private String expand(String path, String name) {
    List<Header> files = visible.computeIfAbsent(path, this::visibleFrom);
    String body = name;
    for (int step = 0; step < MAX_ALIASES; step++) {
      String macro = body;
      body =
          files.stream()
              .map(file -> file.macros().get(macro))
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(macro);
    }
    return body;
  }

  /** A header's part for user space counts as the header itself. */
  private List<Header> visibleFrom(String path) {
    Map<String, Integer> depths = new LinkedHashMap<>(Map.of(path, 0));
    for (Deque<String> pending = new ArrayDeque<>(List.of(path)); !pending.isEmpty(); ) {
      String file = pending.pop();
      int depth = depths.getOrDefault(file, 0);
      for (String included : header(file).includes()) {
        if ((depth < INCLUDE_DEPTH || included.contains("uapi/"))
            && depths.putIfAbsent(included, depth + 1) == null) {
          pending.add(included);
        }
      }
    }
    return depths.keySet().stream().map(this::header).toList();
  }

  private Header header(String path) {
    return headers.computeIfAbsent(
        path,
        key -> {
          String text = tree.text(path);
          Map<String, String> macros = new HashMap<>();
          for (Matcher define = DEFINE.matcher(text); define.find(); ) {
            macros.putIfAbsent(define.group(1), define.group(2).strip());
          }
          return new Header(macros, includes.of(path, text));
        });
  }

  private Map<String, Long> enumsOf(String path) {
    return new DebugTypes(debugInfo).ofFile(path).map(UnitTypes::constants).orElse(Map.of());
  }

  private static long parse(String literal) {
    boolean hex = literal.startsWith("0x") || literal.startsWith("0X");
    return Long.parseUnsignedLong(
        literal.substring(hex ? 2 : 0), hex ? 16 : literal.startsWith("0") ? 8 : 10);
  }
}
