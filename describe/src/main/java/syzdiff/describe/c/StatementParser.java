package syzdiff.describe.c;

import static syzdiff.describe.c.CParser.UNPARSED;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import syzdiff.describe.c.CExpression.TypeName;

/** Parses the parameters and statements of a function. One that it does not know is left out. */
final class StatementParser {
  private static final CStatement.Block NOTHING = new CStatement.Block(List.of());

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

  CStatement.Block body() {
    return in.peek(0).equals("{") ? new CStatement.Block(block()) : NOTHING;
  }

  private List<CStatement> block() {
    List<CStatement> statements = new ArrayList<>();
    int end = tokens.closing(in.position());
    in.expect("{");
    while (in.position() < end) {
      int start = in.position();
      statements.add(statement());
      in.seek(Math.max(in.position(), start + 1));
    }
    in.seek(end + 1);
    return statements;
  }

  /** Stops at a closing brace, so that a mistake stays within its block. */
  private CStatement statement() {
    int start = in.position();
    try {
      return knownStatement(start);
    } catch (CParser.Unexpected e) {
      in.seek(start);
      while (in.position() < tokens.size() && !in.accept(";") && !in.peek(0).equals("}")) {
        in.skipBrackets();
      }
      return NOTHING;
    }
  }

  private CStatement knownStatement(int start) {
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
        yield new CStatement.Loop(lines(start), NOTHING, test, UNPARSED, statement());
      }
      case "for" -> forLoop(start);
      case "do" -> doLoop();
      case "case" -> {
        CExpression low = in.assignment();
        yield ended(new CStatement.Case(low, in.accept("...") ? in.assignment() : low), ":");
      }
      case "default" -> ended(new CStatement.Default(), ":");
      case "break", "continue" -> ended(new CStatement.Break(), ";");
      case "goto" -> ended(new CStatement.Goto(in.next()), ";");
      case "return" -> {
        CExpression value = in.whole();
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
      String macro = in.next();
      in.expect("(");
      return new CStatement.MacroLoop(
          new CExpression.Invocation(macro, in.callArguments()), statement());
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
      CExpression value = in.accept("=") ? in.listed() : UNPARSED;
      locals.add(new CStatement.Local(lines(start), type, name, value));
    } while (in.accept(","));
    return ended(new CStatement.Block(locals), ";");
  }

  private CStatement forLoop(int start) {
    in.expect("(");
    CStatement first = statement();
    CExpression test = in.whole();
    in.expect(";");
    CExpression step = in.whole();
    in.expect(")");
    return new CStatement.Loop(lines(start), first, test, step, statement());
  }

  private CStatement doLoop() {
    CStatement body = statement();
    int tail = in.position();
    in.expect("while");
    CExpression test = bracketed();
    return ended(new CStatement.DoLoop(body, lines(tail), test), ";");
  }

  private CExpression bracketed() {
    in.expect("(");
    CExpression inner = in.whole();
    in.expect(")");
    return inner;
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
