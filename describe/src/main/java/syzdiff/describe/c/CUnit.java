package syzdiff.describe.c;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression.Invocation;
import syzdiff.describe.c.CExpression.Name;
import syzdiff.describe.c.CExpression.TypeName;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/** One source file: its functions, the macros that it sees, and its types from the binary. */
@Internal
public final class CUnit {
  private static final int MAX_EXPANSION_DEPTH = 24;

  /** Inline functions are looked for in the file's headers, and in those that they include. */
  private static final int INLINE_DEPTH = 2;

  private static final Map<String, Long> IOCTL_DIRECTIONS =
      Map.of("_IO", 0L, "_IOW", 1L, "_IOR", 2L, "_IOWR", 3L);
  private static final Pattern SIZED_TYPEDEF = Pattern.compile("_*(u|s|[lb]e|u?int)(\\d\\d?)(_t)?");

  private final CUnits all;
  private final UnitTypes types;
  private final Map<String, Optional<CDefinition>> functions = new HashMap<>();
  private final Map<String, CMacro> macros = new HashMap<>();
  private final Map<String, OptionalLong> constants = new HashMap<>();
  private final Set<String> included = new HashSet<>();
  private final Deque<String> unread = new ArrayDeque<>();

  CUnit(CUnits all, UnitTypes types) {
    this.all = all;
    this.types = types;
    unread.add(path());
  }

  public String path() {
    return types.unit().path();
  }

  public UnitTypes types() {
    return types;
  }

  public Optional<CDefinition> function(String name) {
    return functions.computeIfAbsent(name, key -> all.index(path()).function(name, this));
  }

  /** A function of a header that the file includes, through headers whose paths pass the filter. */
  public Optional<CDefinition> inlineFunction(String name, Predicate<String> paths) {
    List<String> level = List.of(path());
    Set<String> headers = new LinkedHashSet<>();
    for (int depth = 0; depth < INLINE_DEPTH; depth++) {
      level =
          level.stream()
              .flatMap(file -> all.includes(file).stream())
              .filter(header -> !headers.contains(header) && paths.test(header))
              .toList();
      headers.addAll(level);
    }
    return headers.stream()
        .flatMap(header -> all.index(header).function(name, this).stream())
        .findFirst();
  }

  /** The items of a variable's initialiser, if the file has one. */
  public List<CExpression.Initialiser.Item> initialiser(String variable) {
    return all.index(path())
        .initialiser(variable)
        .map(CExpression.Initialiser::items)
        .orElse(List.of());
  }

  public boolean mentions(String name) {
    return tokens().texts().contains(name);
  }

  /** Whether a statement or an initialiser stores the address of a variable in such a member. */
  public boolean storesAddress(String member, String variable) {
    return Collections.indexOfSubList(tokens().texts(), List.of(member, "=", "&", variable)) >= 0;
  }

  /** The strings that are stored in members of a name. */
  public List<String> textsStoredIn(String member) {
    CTokens tokens = tokens();
    return IntStream.range(0, tokens.size())
        .filter(at -> tokens.at(at).equals(member) && tokens.at(at + 1).equals("="))
        .mapToObj(at -> CParser.expression(CTokens.of(tokens.at(at + 2)), Map.of()))
        .flatMap(value -> value.flatMap(this::text).stream())
        .toList();
  }

  /** The names that the file uses, in the order of their first use. */
  public Stream<String> names() {
    return tokens().texts().stream().filter(CTokens::isName).distinct();
  }

  /** The calls of functions and macros with such a name, also those outside any function. */
  public List<Invocation> calls(Predicate<String> names) {
    CTokens tokens = tokens();
    List<Invocation> calls = new ArrayList<>();
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.at(at + 1).equals("(") && names.test(tokens.at(at))) {
        int end = Math.min(tokens.closing(at + 1) + 1, tokens.size());
        CTokens call = new CTokens(tokens.texts().subList(at, end), List.of());
        // The parameters of a declaration are no expressions.
        if (CParser.expression(call, Map.of()).orElse(null) instanceof Invocation invocation
            && !invocation.arguments().contains(CParser.UNPARSED)) {
          calls.add(invocation);
        }
      }
    }
    return calls;
  }

  /** The body of a macro in capitals, with its arguments in place. */
  public Optional<CExpression> expand(CExpression use) {
    return switch (use) {
      case Name(String name) ->
          capitalMacro(name).filter(m -> !m.takesArguments()).flatMap(m -> m.expand(List.of()));
      case Invocation(String name, List<CExpression> arguments) ->
          capitalMacro(name).filter(CMacro::takesArguments).flatMap(m -> m.expand(arguments));
      default -> Optional.empty();
    };
  }

  /** The members that a macro for a member stands for, or the name alone if it is none. */
  public List<String> memberPath(String name) {
    return macro(name)
        .map(macro -> macro.tokens().texts().stream().filter(CTokens::isName).toList())
        .orElse(List.of(name));
  }

  /** A string literal, or a macro that stands for one. */
  public Optional<String> text(CExpression expression) {
    return expand(expression).orElse(expression) instanceof CExpression.Text(String text)
        ? Optional.of(text)
        : Optional.empty();
  }

  public OptionalLong constant(CExpression expression) {
    return constant(expression, 0);
  }

  /** The value of an expression that is given as text. */
  public OptionalLong constant(String text) {
    return CParser.expression(CTokens.of(text), Map.of())
        .map(this::constant)
        .orElse(OptionalLong.empty());
  }

  /** The use of _IO, _IOR, _IOW or _IOWR that a macro comes down to. */
  public Optional<Invocation> ioctlDefinition(CExpression use) {
    return Stream.iterate(Optional.of(use), Optional::isPresent, each -> each.flatMap(this::expand))
        .limit(MAX_EXPANSION_DEPTH)
        .flatMap(Optional::stream)
        .filter(
            each -> each instanceof Invocation call && IOCTL_DIRECTIONS.containsKey(call.name()))
        .map(Invocation.class::cast)
        .findFirst();
  }

  /** The type that a type's name stands for, or the type of a variable of the file. */
  public CType type(CExpression named) {
    return switch (named) {
      case Name(String name) ->
          types.variable(name).map(UnitTypes.Variable::type).orElseGet(() -> baseType(name));
      case TypeName(String base, int pointers, List<CExpression> dimensions) -> {
        CType type = baseType(base);
        for (int i = 0; i < pointers; i++) {
          type = new CType.Pointer(type);
        }
        for (CExpression dimension : dimensions.reversed()) {
          type = new CType.Array(type, constant(dimension).orElse(0));
        }
        yield type;
      }
      // In _IOR('E', 3, int[2]) and the like, a typedef looks like a variable.
      case CExpression.Subscript(CExpression element, CExpression count) ->
          new CType.Array(type(element), constant(count).orElse(0));
      default -> new CType.Opaque();
    };
  }

  private CType baseType(String base) {
    List<String> words = List.of(base.split(" "));
    if (List.of("struct", "union", "enum").contains(words.getFirst())) {
      return types.tagged(words.getLast()).orElseGet(CType.Opaque::new);
    }
    Matcher sized = SIZED_TYPEDEF.matcher(base);
    if (sized.matches()) {
      boolean signed = List.of("s", "int").contains(sized.group(1));
      int size = Integer.parseInt(sized.group(2)) / 8;
      return new CType.Int(base, size, signed, sized.group(1).equals("be"));
    }
    int size =
        words.contains("long") ? 8 : words.contains("short") ? 2 : words.contains("char") ? 1 : 4;
    return size != 4 || words.contains("int") || words.contains("unsigned")
        ? new CType.Int(base, size, !words.contains("unsigned"), false)
        : types.typedef(base).orElseGet(CType.Opaque::new);
  }

  private OptionalLong constant(CExpression expression, int depth) {
    return depth > MAX_EXPANSION_DEPTH
        ? OptionalLong.empty()
        : Arithmetic.fold(expression, leaf -> leaf(leaf, depth + 1));
  }

  private OptionalLong leaf(CExpression leaf, int depth) {
    if (leaf instanceof CExpression.Cast(TypeName type, CExpression operand)) {
      return computed(List.of(operand), 1, depth, n -> n[0] & Arithmetic.mask(type(type)));
    }
    if (leaf instanceof Name(String name)) {
      Long enumerator = types.constants().get(name);
      OptionalLong known = enumerator == null ? constants.get(name) : OptionalLong.of(enumerator);
      if (known == null) {
        known = expanded(leaf, depth);
        constants.put(name, known);
      }
      return known;
    }
    if (!(leaf instanceof Invocation(String name, List<CExpression> arguments))
        || arguments.isEmpty()) {
      return OptionalLong.empty();
    }
    CExpression first = arguments.getFirst();
    return switch (name) {
      case "sizeof" -> positive(type(first).size());
      case "ARRAY_SIZE" -> positive(type(first) instanceof CType.Array array ? array.count() : 0);
      // The kernel's own forms of these paste tokens, or check their arguments with builtins.
      case "_AC", "UL", "ULL", "_UL", "_ULL" -> constant(first, depth);
      case "GENMASK", "GENMASK_ULL" ->
          computed(arguments, 2, depth, n -> -1L >>> (63 - n[0]) & -1L << n[1]);
      case "_IO" -> computed(arguments, 2, depth, n -> n[0] << 8 | n[1]);
      case "_IOR", "_IOW", "_IOWR" -> {
        long size = type(arguments.getLast()).size();
        long upper = IOCTL_DIRECTIONS.getOrDefault(name, 0L) << 30 | size << 16;
        yield size == 0
            ? OptionalLong.empty()
            : computed(arguments, 2, depth, n -> upper | n[0] << 8 | n[1]);
      }
      default -> expanded(leaf, depth);
    };
  }

  private OptionalLong computed(
      List<CExpression> arguments, int count, int depth, Function<long[], Long> formula) {
    long[] numbers =
        arguments.stream().limit(count).flatMapToLong(a -> constant(a, depth).stream()).toArray();
    return numbers.length == count ? OptionalLong.of(formula.apply(numbers)) : OptionalLong.empty();
  }

  private OptionalLong expanded(CExpression use, int depth) {
    return expand(use).map(body -> constant(body, depth)).orElse(OptionalLong.empty());
  }

  private static OptionalLong positive(long value) {
    return value > 0 ? OptionalLong.of(value) : OptionalLong.empty();
  }

  private Optional<CMacro> capitalMacro(String name) {
    return name.chars().anyMatch(Character::isUpperCase) ? macro(name) : Optional.empty();
  }

  /** Reads headers, the nearest first, only until one has the name. */
  public Optional<CMacro> macro(String name) {
    while (!macros.containsKey(name) && !unread.isEmpty()) {
      String file = unread.remove();
      all.directives(file).macros().forEach(macros::putIfAbsent);
      all.includes(file).stream().filter(included::add).forEach(unread::add);
    }
    return Optional.ofNullable(macros.get(name));
  }

  private CTokens tokens() {
    return all.index(path()).tokens();
  }
}
