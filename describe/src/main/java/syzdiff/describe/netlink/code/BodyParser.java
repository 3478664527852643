package syzdiff.describe.netlink.code;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.describe.netlink.code.CExpr.Assignment;
import syzdiff.describe.netlink.code.CExpr.Identifier;
import syzdiff.describe.netlink.code.CExpr.Infix;
import syzdiff.describe.netlink.code.CExpr.Integral;
import syzdiff.describe.netlink.code.CExpr.Invocation;
import syzdiff.describe.netlink.code.CExpr.TypeName;
import syzdiff.describe.netlink.code.CStmt.Compound;

/** Parses statements and expressions. It never fails: what it cannot read, it passes over. */
final class BodyParser {
  private static final Map<String, Integer> PRECEDENCE = new HashMap<>();
  private static final Set<String> TAGS = Set.of("struct", "union", "enum");
  private static final Set<String> QUALIFIERS =
      Set.of("const", "static", "volatile", "__force", "__user", "__rcu", "__percpu");
  private static final Pattern TYPE_WORD =
      Pattern.compile(
          "unsigned|signed|int|long|short|char|void|bool|(__)?(u|s|be|le)(8|16|32|64)|[a-z_0-9]+_t");
  private static final Pattern NUMBER =
      Pattern.compile("(0[xX]\\p{XDigit}{1,16}|0[0-7]{0,20}|[1-9]\\d{0,17})[uUlL]*");
  private static final Set<String> PREFIXES = Set.of("!", "-", "+", "~", "*", "&");

  static {
    String[] levels = {
      "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %",
    };
    for (int level = 0; level < levels.length; level++) {
      for (String operator : levels[level].split(" ")) {
        PRECEDENCE.put(operator, level);
      }
    }
  }

  private final List<String> tokens;
  private int at;

  BodyParser(String text) {
    tokens = BodyTokens.of(text);
  }

  List<CStmt> block() {
    List<CStmt> statements = new ArrayList<>();
    accept("{");
    while (at < tokens.size() && !accept("}")) {
      statements.add(statement());
    }
    return statements;
  }

  private CStmt statement() {
    String first = peek(0);
    if (first.equals("{")) {
      return new Compound(block());
    } else if (accept("if")) {
      return new CStmt.If(primary(), statement(), accept("else") ? statement() : CStmt.NOTHING);
    } else if (accept("switch")) {
      return new CStmt.Switch(primary(), block());
    } else if (accept("while")) {
      return new CStmt.Loop(CStmt.NOTHING, primary(), CExpr.UNREAD, statement());
    } else if (accept("do")) {
      return ended(new CStmt.Loop(CStmt.NOTHING, new Integral(1), CExpr.UNREAD, statement()));
    } else if (accept("for") && accept("(")) {
      CStmt start = statement();
      CExpr condition = ended(expression());
      CExpr step = expression();
      skipPast(")");
      return new CStmt.Loop(start, condition, step, statement());
    } else if (accept("case")) {
      CExpr low = infix(0);
      CExpr high = accept("...") ? infix(0) : low;
      skipPast(":");
      return new CStmt.CaseLabel(low, high);
    } else if (accept("return")) {
      return ended(new CStmt.Return(expression()));
    } else if (accept("goto")) {
      return ended(new CStmt.Goto(peek(0)));
    } else if (accept("break") || accept("continue")) {
      return ended(new CStmt.Break());
    } else if (isWord(first) && peek(1).equals(":")) {
      at += 2;
      return first.equals("default") ? new CStmt.DefaultLabel() : new CStmt.GotoLabel(first);
    } else if (startsType(0) || (isWord(first) && isWord(peek(1)))) {
      return declaration();
    }
    CExpr expression = expression();
    return expression instanceof Invocation head && (peek(0).equals("{") || isWord(peek(0)))
        ? new CStmt.MacroLoop(head, statement())
        : ended(new CStmt.Evaluate(expression));
  }

  private CStmt declaration() {
    List<CStmt> assignments = new ArrayList<>();
    String name = "";
    while (at < tokens.size() && !accept(";") && !peek(0).equals("}")) {
      if (accept("=")) {
        assignments.add(new CStmt.Evaluate(new Assignment(new Identifier(name), assignment())));
      } else {
        name = isWord(peek(0)) ? peek(0) : name;
        skipOne();
      }
    }
    return new Compound(assignments);
  }

  CExpr expression() {
    CExpr left = assignment();
    while (accept(",")) {
      left = new Infix(",", left, assignment());
    }
    return left;
  }

  private CExpr assignment() {
    CExpr left = infix(0);
    if (accept("?")) {
      CExpr then = peek(0).equals(":") ? left : expression();
      accept(":");
      return new CExpr.Ternary(left, then, assignment());
    }
    String operator = peek(0);
    if (!operator.endsWith("=")) {
      return left;
    }
    at++;
    CExpr right = assignment();
    String compound = operator.substring(0, operator.length() - 1);
    return new Assignment(left, compound.isEmpty() ? right : new Infix(compound, left, right));
  }

  private CExpr infix(int lowest) {
    CExpr left = prefixed();
    for (int level; (level = PRECEDENCE.getOrDefault(peek(0), -1)) >= lowest; ) {
      left = new Infix(tokens.get(at++), left, infix(level + 1));
    }
    return left;
  }

  private CExpr prefixed() {
    String first = peek(0);
    if (PREFIXES.contains(first)) {
      at++;
      return new CExpr.Prefixed(first, prefixed());
    } else if (accept("++") || accept("--")) {
      return stepped(prefixed(), first);
    } else if (first.equals("(") && startsType(1)) {
      at++;
      TypeName type = typeName();
      skipPast(")");
      return new CExpr.Conversion(type, prefixed());
    }
    CExpr operand = primary();
    while (true) {
      String next = peek(0);
      if (accept("(")) {
        operand = new Invocation(operand instanceof Identifier(String f) ? f : "", arguments());
      } else if (accept("[")) {
        operand = new CExpr.Subscript(operand, expression());
        skipPast("]");
      } else if (accept(".") || accept("->")) {
        operand = new CExpr.Selection(operand, peek(0));
        at++;
      } else if (accept("++") || accept("--")) {
        operand = stepped(operand, next);
      } else {
        return operand;
      }
    }
  }

  private static CExpr stepped(CExpr target, String operator) {
    return new Assignment(target, new Infix(operator.substring(1), target, new Integral(1)));
  }

  private List<CExpr> arguments() {
    List<CExpr> arguments = new ArrayList<>();
    if (!peek(0).equals(")")) {
      do {
        arguments.add(startsType(0) ? typeName() : assignment());
        skipToComma();
      } while (accept(","));
    }
    skipPast(")");
    return arguments;
  }

  private CExpr primary() {
    String first = peek(0);
    if (first.equals("{")) {
      return braces();
    } else if (first.equals("(") && !peek(1).equals("{")) {
      at++;
      CExpr inner = expression();
      skipPast(")");
      return inner;
    } else if (isWord(first)) {
      at++;
      return new Identifier(first);
    } else if (NUMBER.matcher(first).matches()) {
      at++;
      String digits = first.replaceFirst("[uUlL]+$", "");
      boolean hex = digits.length() > 2 && !Character.isDigit(digits.charAt(1));
      int radix = hex ? 16 : digits.startsWith("0") ? 8 : 10;
      return new Integral(Long.parseUnsignedLong(digits.substring(hex ? 2 : 0), radix));
    } else if (!";,)]}".contains(first)) {
      skipOne();
    }
    return CExpr.UNREAD;
  }

  private CExpr braces() {
    Map<String, CExpr> members = new LinkedHashMap<>();
    at++;
    do {
      if (peek(0).equals(".") && peek(2).equals("=")) {
        String member = peek(1);
        at += 3;
        members.put(member, assignment());
      }
      skipToComma();
    } while (accept(","));
    accept("}");
    return new CExpr.Braces(members);
  }

  private boolean startsType(int ahead) {
    String word = peek(ahead);
    return TAGS.contains(word)
        || QUALIFIERS.contains(word)
        || (isWord(word) && !peek(ahead + 1).equals("(") && TYPE_WORD.matcher(word).matches());
  }

  private TypeName typeName() {
    List<String> words = new ArrayList<>();
    boolean pointer = false;
    for (; isWord(peek(0)) || peek(0).equals("*"); at++) {
      String word = peek(0);
      pointer |= word.equals("*");
      if (isWord(word) && !TAGS.contains(word) && !QUALIFIERS.contains(word)) {
        words.add(word);
      }
    }
    return new TypeName(String.join(" ", words), pointer);
  }

  private <T> T ended(T statement) {
    skipPast(";");
    return statement;
  }

  /** Stops early at a closing brace, so that a mistake stays within its block. */
  private void skipPast(String closing) {
    while (at < tokens.size() && !accept(closing) && !peek(0).equals("}")) {
      skipOne();
    }
  }

  private void skipToComma() {
    while (!",;)}".contains(peek(0))) {
      skipOne();
    }
  }

  /** One token, or all that it opens. */
  private void skipOne() {
    int depth = 0;
    do {
      String token = peek(0);
      depth += "([{".contains(token) ? 1 : ")]}".contains(token) ? -1 : 0;
      at++;
    } while (depth > 0 && at < tokens.size());
  }

  private boolean accept(String token) {
    boolean found = peek(0).equals(token);
    at += found ? 1 : 0;
    return found;
  }

  private String peek(int ahead) {
    return at + ahead < tokens.size() ? tokens.get(at + ahead) : "}";
  }

  private static boolean isWord(String token) {
    return BodyTokens.isWordCharacter(token.charAt(0)) && !Character.isDigit(token.charAt(0));
  }
}
