package syzdiff.describe.c;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import syzdiff.describe.c.CExpression.Initialiser;
import syzdiff.describe.c.CExpression.TypeName;

/** Parses expressions. It tells types from variables by their shape, having no symbol table. */
final class CParser {
  static final CExpression UNPARSED = new CExpression.Unparsed();

  private static final List<String> BINARY_BY_STRENGTH =
      List.of("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %");
  private static final Map<String, Integer> STRENGTHS = strengths();
  private static final Set<String> ASSIGNMENTS = words("= += -= *= /= %= &= |= ^= <<= >>=");
  private static final Set<String> PREFIXES = words("- + ~ ! * &");
  private static final Set<String> INCREMENTS = words("++ --");
  private static final Set<String> TYPEOF = words("typeof __typeof __typeof__");

  /** What may follow a whole expression. The empty token is the end of the text. */
  private static final Set<String> ENDS = Set.of(";", ")", "]", "}", "");

  private static final Set<String> TAGS = words("struct union enum");
  private static final Set<String> BASIC = words("void char short int long signed unsigned");
  private static final Set<String> QUALIFIERS =
      words(
          "const volatile static register __user __force __rcu __iomem __percpu __maybe_unused"
              + " __always_unused __kernel");
  private static final Pattern USUAL_TYPEDEF =
      Pattern.compile("(__)?([us]|[bl]e)(8|16|32|64)|\\w+_t|bool|uint|ulong");

  /** Thrown at code that this parser does not know. */
  static final class Unexpected extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unexpected(String token) {
      super(token, null, false, false);
    }
  }

  private final CTokens tokens;
  private final Map<String, CExpression> arguments;
  private int at;

  /** Names in {@code arguments} are replaced, as in the body of a macro. */
  CParser(CTokens tokens, int at, Map<String, CExpression> arguments) {
    this.tokens = tokens;
    this.at = at;
    this.arguments = arguments;
  }

  /** Empty unless the tokens are one expression. */
  static Optional<CExpression> expression(CTokens tokens, Map<String, CExpression> arguments) {
    CParser parser = new CParser(tokens, 0, arguments);
    try {
      return Optional.of(parser.expression()).filter(whole -> parser.at == tokens.size());
    } catch (Unexpected e) {
      return Optional.empty();
    }
  }

  int position() {
    return at;
  }

  void seek(int position) {
    at = position;
  }

  String peek(int ahead) {
    return tokens.at(at + ahead);
  }

  String next() {
    return tokens.at(at++);
  }

  boolean accept(String token) {
    boolean found = peek(0).equals(token);
    at += found ? 1 : 0;
    return found;
  }

  void expect(String token) {
    if (!accept(token)) {
      throw new Unexpected(peek(0));
    }
  }

  void skipBrackets() {
    at = tokens.closing(at) + 1;
  }

  CExpression expression() {
    CExpression result = assignment();
    while (accept(",")) {
      result = new CExpression.Binary(",", result, assignment());
    }
    return result;
  }

  CExpression assignment() {
    CExpression left = binary(0);
    if (accept("?")) {
      CExpression yes = peek(0).equals(":") ? left : expression();
      expect(":");
      return new CExpression.Choice(left, yes, assignment());
    }
    if (!ASSIGNMENTS.contains(peek(0))) {
      return left;
    }
    String token = next();
    return new CExpression.Assign(token.substring(0, token.length() - 1), left, assignment());
  }

  /** All up to a semicolon or a closing bracket. Unparsed if that is no expression. */
  CExpression whole() {
    return orUnparsed(this::expression, ENDS::contains);
  }

  /** Likewise, but it also ends at a comma. */
  CExpression listed() {
    return orUnparsed(
        () -> atTypeKeyword() || atPointerType() ? typeName() : assignment(),
        token -> token.equals(",") || ENDS.contains(token));
  }

  private CExpression orUnparsed(Supplier<CExpression> part, Predicate<String> isEnd) {
    int start = at;
    CExpression result;
    try {
      result = part.get();
    } catch (Unexpected e) {
      result = UNPARSED;
    }
    if (!(result instanceof CExpression.Unparsed) && isEnd.test(peek(0))) {
      return result;
    }
    at = start;
    while (!isEnd.test(peek(0))) {
      skipBrackets();
    }
    return UNPARSED;
  }

  /** Starts at an opening brace. Of a range of indices, it keeps the first. */
  Initialiser initialiser() {
    List<Initialiser.Item> items = new ArrayList<>();
    int end = tokens.closing(at);
    for (at++; at < end; at++) {
      String member = null;
      CExpression index = null;
      if (peek(0).equals(".") && peek(2).equals("=")) {
        member = peek(1);
        at += 3;
      } else if (peek(0).equals("[") && tokens.at(tokens.closing(at) + 1).equals("=")) {
        int value = tokens.closing(at++) + 2;
        index = orUnparsed(this::assignment, token -> token.equals("...") || ENDS.contains(token));
        at = value;
      }
      items.add(new Initialiser.Item(member, index, listed()));
    }
    at = end + 1;
    return new Initialiser(items);
  }

  /** Starts after the opening bracket. */
  List<CExpression> callArguments() {
    List<CExpression> list = new ArrayList<>();
    while (!accept(")")) {
      if (!list.isEmpty()) {
        expect(",");
      }
      list.add(listed());
    }
    return list;
  }

  boolean atDeclaration() {
    int stars = starsAfterName();
    return atTypeKeyword()
        || (CTokens.isName(peek(0))
            && CTokens.isName(peek(1 + stars))
            && !peek(2 + stars).equals("("));
  }

  /** The words of a type, up to its first star. */
  String baseType() {
    List<String> words = new ArrayList<>();
    while (true) {
      if (QUALIFIERS.contains(peek(0))) {
        next();
      } else if (BASIC.contains(peek(0))) {
        words.add(next());
      } else if (words.isEmpty() && CTokens.isName(peek(0))) {
        String word = next();
        boolean tagged = TAGS.contains(word) && CTokens.isName(peek(0));
        words.add(tagged ? word + " " + next() : word);
        if (peek(0).equals("{") || TYPEOF.contains(word)) {
          skipBrackets();
        }
      } else {
        return String.join(" ", words);
      }
    }
  }

  int stars() {
    int stars = 0;
    while (peek(0).equals("*") || QUALIFIERS.contains(peek(0))) {
      stars += next().equals("*") ? 1 : 0;
    }
    return stars;
  }

  List<CExpression> dimensions() {
    List<CExpression> dimensions = new ArrayList<>();
    while (accept("[")) {
      dimensions.add(peek(0).equals("]") ? new CExpression.Literal(0) : expression());
      expect("]");
    }
    return dimensions;
  }

  private CExpression binary(int weakest) {
    CExpression left = unary();
    for (int strength; (strength = STRENGTHS.getOrDefault(peek(0), -1)) >= weakest; ) {
      left = new CExpression.Binary(next(), left, binary(strength + 1));
    }
    return left;
  }

  private CExpression unary() {
    if (peek(0).equals("~") && peek(1).equalsIgnoreCase("0U")) {
      at += 2; // Numbers have no width here, but UINT_MAX and INT_MAX are made of this one.
      return new CExpression.Literal(0xffffffffL);
    }
    if (INCREMENTS.contains(peek(0))) {
      return new CExpression.Increment(next().substring(1), unary());
    }
    if (PREFIXES.contains(peek(0))) {
      return new CExpression.Unary(next(), unary());
    }
    if (peek(0).equals("sizeof") && !peek(1).equals("(")) {
      return new CExpression.Invocation(next(), List.of(unary()));
    }
    if (peek(0).equals("(") && peek(1).equals("{")) {
      skipBrackets();
      return postfix(UNPARSED);
    }
    if (accept("(")) {
      if (atCast()) {
        TypeName type = typeName();
        expect(")");
        return new CExpression.Cast(type, unary());
      }
      CExpression inner = expression();
      expect(")");
      return postfix(inner);
    }
    return postfix(primary());
  }

  private CExpression postfix(CExpression operand) {
    CExpression result = operand;
    while (true) {
      if (accept(".") || accept("->")) {
        result = new CExpression.Access(result, next());
      } else if (accept("[")) {
        result = new CExpression.Subscript(result, whole());
        expect("]");
      } else if (accept("(")) {
        String name = result instanceof CExpression.Name(String callee) ? callee : "";
        result = new CExpression.Invocation(name, callArguments());
      } else if (INCREMENTS.contains(peek(0))) {
        result = new CExpression.Increment(next().substring(1), result);
      } else {
        return result;
      }
    }
  }

  private CExpression primary() {
    if (peek(0).equals("{")) {
      return initialiser();
    }
    if (peek(0).startsWith("\"") || (CTokens.isName(peek(0)) && peek(1).startsWith("\""))) {
      return text();
    }
    String token = next();
    if (CTokens.isName(token)) {
      return arguments.getOrDefault(token, new CExpression.Name(token));
    }
    if (token.startsWith("'") && token.length() > 2) {
      return token.length() == 3 ? new CExpression.Literal(token.charAt(1)) : UNPARSED;
    }
    return new CExpression.Literal(number(token));
  }

  /** Adjacent strings are joined. A macro among them reads as %s. */
  private CExpression text() {
    StringBuilder text = new StringBuilder();
    while (peek(0).startsWith("\"") || CTokens.isName(peek(0))) {
      String part = next();
      text.append(CTokens.isName(part) ? "%s" : part.substring(1, Math.max(1, part.length() - 1)));
    }
    return new CExpression.Text(text.toString());
  }

  private static long number(String token) {
    String digits = token.toLowerCase(Locale.ROOT).replace("u", "").replace("l", "");
    try {
      return digits.startsWith("0x") || digits.startsWith("0b")
          ? Long.parseUnsignedLong(digits.substring(2), digits.charAt(1) == 'x' ? 16 : 2)
          : Long.parseUnsignedLong(digits, digits.startsWith("0") ? 8 : 10);
    } catch (NumberFormatException e) {
      throw new Unexpected(token);
    }
  }

  private TypeName typeName() {
    return new TypeName(baseType(), stars(), dimensions());
  }

  private boolean atCast() {
    if (atTypeKeyword() || atPointerType()) {
      return true;
    }
    String after = peek(2);
    return CTokens.isName(peek(0))
        && peek(1).equals(")")
        && (USUAL_TYPEDEF.matcher(peek(0)).matches()
            || (!after.isEmpty() && Character.isLetterOrDigit(after.charAt(0))));
  }

  private boolean atTypeKeyword() {
    String word = peek(0);
    return TAGS.contains(word)
        || TYPEOF.contains(word)
        || BASIC.contains(word)
        || QUALIFIERS.contains(word);
  }

  private boolean atPointerType() {
    int stars = starsAfterName();
    return CTokens.isName(peek(0)) && stars > 0 && List.of(")", ",").contains(peek(1 + stars));
  }

  private int starsAfterName() {
    int count = 0;
    while (peek(1 + count).equals("*") || QUALIFIERS.contains(peek(1 + count))) {
      count++;
    }
    return count;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }

  private static Map<String, Integer> strengths() {
    Map<String, Integer> strengths = new HashMap<>();
    for (String level : BINARY_BY_STRENGTH) {
      words(level).forEach(operator -> strengths.put(operator, BINARY_BY_STRENGTH.indexOf(level)));
    }
    return Map.copyOf(strengths);
  }
}
