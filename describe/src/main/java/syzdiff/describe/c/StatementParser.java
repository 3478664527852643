package syzdiff.describe.c;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import syzdiff.describe.c.CExpression.TypeName;

/** Parses the parameters and statements of a function. One that it does not know is left out. */
final class StatementParser {
  private static final CStatement NOTHING = new CStatement.Block(List.of());
  private static final CExpression UNPARSED = new CExpression.Unparsed();

  private final CTokens tokens;
  private final CParser in;

  /** Starts at the bracket that opens the parameters. */
  StatementParser(CTokens tokens, int at) {
    this.tokens = tokens;
    in = new CParser(tokens, at, Map.of());
  }

  List<CStatement.Local> parameters() {
    List<CStatement.Local> parameters = new ArrayList<>();
    int end = tokens.closing(in.position());
    while (in.position() < end) {
      in.next();
      int start = in.position();
      TypeName type = new TypeName(in.baseType(), in.stars(), List.of());
      parameters.add(new CStatement.Local(lines(start), type, in.peek(0), UNPARSED));
      skipTo(",", end);
    }
    skipTo("{", tokens.size());
    return parameters;
  }

  CStatement body() {
    return in.peek(0).equals("{") ? statement() : NOTHING;
  }

  private List<CStatement> block() {
    List<CStatement> statements = new ArrayList<>();
    int end = tokens.closing(in.position());
    in.expect("{");
    while (in.position() < end) {
      int start = in.position();
      try {
        statements.add(statement());
      } catch (CParser.Unexpected e) {
        in.seek(start);
        skipTo(";", end);
        in.next();
      }
    }
    in.seek(end + 1);
    return statements;
  }

  private CStatement statement() {
    int start = in.position();
    if (in.peek(0).equals("{")) {
      return new CStatement.Block(block());
    }
    return switch (in.next()) {
      case ";" -> NOTHING;
      case "if" -> {
        CExpression test = bracketed();
        yield new CStatement.If(
            lines(start), test, statement(), in.accept("else") ? statement() : NOTHING);
      }
      case "switch" -> {
        CExpression selector = bracketed();
        yield new CStatement.Switch(lines(start), selector, block());
      }
      case "while" -> {
        CExpression test = bracketed();
        CStatement head = new CStatement.Evaluation(lines(start), test);
        yield new CStatement.Loop(new CStatement.Block(List.of(head, statement())));
      }
      case "for" -> loop();
      case "do" -> new CStatement.Loop(statement()); // Its condition reads as an empty loop.
      case "case" -> {
        CExpression low = in.assignment();
        yield ended(new CStatement.Case(low, in.accept("...") ? in.assignment() : low), ":");
      }
      case "default" -> ended(new CStatement.Default(), ":");
      case "break", "continue" -> ended(new CStatement.Break(), ";");
      case "goto" -> ended(new CStatement.Goto(in.next()), ";");
      case "return" -> {
        CExpression value = in.peek(0).equals(";") ? UNPARSED : in.expression();
        yield ended(new CStatement.Return(lines(start), value), ";");
      }
      default -> {
        in.seek(start);
        yield simple(start);
      }
    };
  }

  private CStatement simple(int start) {
    if (CTokens.isName(in.peek(0)) && in.peek(1).equals(":")) {
      return ended(new CStatement.Label(in.next()), ":");
    }
    if (in.atDeclaration()) {
      return declaration(start);
    }
    String afterCall = in.peek(1).equals("(") ? tokens.at(tokens.closing(start + 1) + 1) : "";
    if (afterCall.equals("{") || CTokens.isName(afterCall)) {
      in.next(); // A macro such as list_for_each.
      return loop();
    }
    CExpression expression = in.expression();
    return ended(new CStatement.Evaluation(lines(start), expression), ";");
  }

  private CStatement declaration(int start) {
    String base = in.baseType();
    List<CStatement> locals = new ArrayList<>();
    do {
      int stars = in.stars();
      String name = in.next();
      TypeName type = new TypeName(base, stars, in.dimensions());
      while (CTokens.isName(in.peek(0))) {
        in.assignment(); // An attribute.
      }
      CExpression value = in.accept("=") ? in.assignment() : UNPARSED;
      locals.add(new CStatement.Local(lines(start), type, name, value));
    } while (in.accept(","));
    return ended(new CStatement.Block(locals), ";");
  }

  private CStatement loop() {
    in.skipBrackets();
    return new CStatement.Loop(statement());
  }

  private CExpression bracketed() {
    int end = tokens.closing(in.position());
    try {
      in.expect("(");
      return in.expression();
    } catch (CParser.Unexpected e) {
      return UNPARSED;
    } finally {
      in.seek(end + 1);
    }
  }

  private CStatement ended(CStatement statement, String terminator) {
    in.expect(terminator);
    return statement;
  }

  private void skipTo(String token, int end) {
    while (in.position() < end && !in.peek(0).equals(token)) {
      in.skipBrackets();
    }
  }

  private CStatement.Lines lines(int start) {
    return new CStatement.Lines(tokens.lineAt(start), tokens.lineAt(in.position() - 1));
  }
}
