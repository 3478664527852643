package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.List;

/** Parses terms: types, attributes and the conditions inside them. */
final class TermParser {
  /** Real descriptions nest about 6 deep. The limit keeps every walk over a term on the stack. */
  static final int MAX_NESTING = 32;

  private static final int TIGHTEST = 3;

  private final Lexer in;

  TermParser(Lexer in) {
    this.in = in;
  }

  Term term() {
    return operand(0);
  }

  /** One or more terms, separated by commas. */
  List<Term> terms() {
    return terms(0);
  }

  /** Terms between two brackets, or none if the opening one is not next. */
  List<Term> enclosed(Token open, Token close) {
    return enclosed(open, close, 0);
  }

  private List<Term> enclosed(Token open, Token close, int depth) {
    if (!in.accept(open)) {
      return List.of();
    }
    List<Term> terms = terms(depth);
    in.expect(close);
    return terms;
  }

  private List<Term> terms(int depth) {
    List<Term> terms = new ArrayList<>(3);
    do {
      terms.add(expression(1, depth));
    } while (in.accept(Token.COMMA));
    return terms;
  }

  private Term expression(int weakest, int depth) {
    Term left = operand(depth);
    for (int level = depth + 1; precedence(in.token()) >= weakest; level++) {
      Token operator = in.token();
      in.expect(operator);
      left =
          new Term.Binary(left.at(), operator, left, expression(precedence(operator) + 1, level));
    }
    return left;
  }

  private static int precedence(Token token) {
    return switch (token) {
      case OR -> 1;
      case EQUAL, NOT_EQUAL -> 2;
      case AND -> TIGHTEST;
      default -> 0;
    };
  }

  private Term operand(int depth) {
    if (depth > MAX_NESTING) {
      throw new Mistake(in.position(), "this nests more than " + MAX_NESTING + " levels deep");
    }
    if (in.accept(Token.OPEN_PAREN)) {
      Term inner = expression(1, depth + 1);
      in.expect(Token.CLOSE_PAREN);
      return inner;
    }
    Term head = atom();
    List<Term> tail = tail(head);
    // In int8:4[0:9] the options follow the width, but belong to the type.
    if (in.token() == Token.OPEN_BRACKET && head instanceof Term.Name name) {
      List<Term> options = enclosed(Token.OPEN_BRACKET, Token.CLOSE_BRACKET, depth + 1);
      head = new Term.Name(name.at(), name.name(), options);
    }
    if (tail.isEmpty()) {
      return head;
    }
    List<Term> links = new ArrayList<>(List.of(head));
    links.addAll(tail);
    return new Term.Chain(head.at(), links);
  }

  private List<Term> tail(Term head) {
    // vma[2-4] is another spelling of vma[2:4].
    if (head instanceof Term.Numeral && in.atNegativeNumber()) {
      return List.of(new Term.Numeral(in.position(), -in.number()));
    }
    if (in.token() != Token.COLON) {
      return List.of();
    }
    List<Term> tail = new ArrayList<>(2);
    while (in.accept(Token.COLON)) {
      tail.add(atom());
    }
    return tail;
  }

  private Term atom() {
    Position at = in.position();
    return switch (in.token()) {
      case NAME -> new Term.Name(at, in.name(), List.of());
      case NUMBER -> new Term.Numeral(at, in.number());
      case STRING -> new Term.Text(at, in.string());
      default -> throw in.unexpected("a name, a number or a string");
    };
  }
}
