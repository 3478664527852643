package syzdiff.prog.syzlang;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.syzlang.Declaration.Member;

/** Parses one description file. After an error it goes on with the next line. */
final class Parser {
  /** Real templates have a handful. */
  private static final int MAX_PARAMETERS = 64;

  private final Lexer in;
  private final TermParser terms;
  private final Diagnostics diagnostics;
  private final List<Declaration> declarations = new ArrayList<>();
  private final List<Term.Text> borrowed = new ArrayList<>();
  private boolean applies = true;
  private boolean automatic;

  private Parser(SourceFile source, Diagnostics diagnostics) {
    in = new Lexer(source);
    terms = new TermParser(in);
    this.diagnostics = diagnostics;
  }

  /** Parses a file, but stops early in a generated one unless {@code wantAutomatic}. */
  static ParsedFile parse(SourceFile source, boolean wantAutomatic, Diagnostics diagnostics) {
    Parser parser = new Parser(source, diagnostics);
    while (parser.in.token() != Token.END_OF_FILE) {
      parser.line(parser::declaration);
      if (parser.automatic && !wantAutomatic) {
        parser.declarations.clear();
        break;
      }
    }
    return new ParsedFile(
        source.origin(), parser.applies, parser.automatic, parser.declarations, parser.borrowed);
  }

  private void line(Runnable content) {
    try {
      if (!in.atEndOfLine()) {
        content.run();
      }
      if (!in.atEndOfLine()) {
        throw in.unexpected("the end of the line");
      }
    } catch (Mistake mistake) {
      diagnostics.error(mistake);
      in.restOfLine();
    }
    in.accept(Token.END_OF_LINE);
  }

  private void declaration() {
    Position at = in.position();
    String name = in.name();
    switch (in.token()) {
      case OPEN_PAREN -> call(at, name);
      case ASSIGN -> {
        in.expect(Token.ASSIGN);
        declarations.add(new Declaration.Flags(at, name, terms.terms()));
      }
      case OPEN_BRACE, OPEN_BRACKET -> aggregate(at, name, List.of());
      default -> directive(at, name);
    }
  }

  private void directive(Position at, String keyword) {
    switch (keyword) {
      // Headers matter only to the tool that extracts constants.
      case "include", "incdir" -> in.restOfLine();
      case "define" -> declarations.add(new Declaration.Define(at, in.name(), in.restOfLine()));
      case "meta" -> meta(terms.term());
      case "resource" -> resource(at);
      case "type" -> type(at);
      default -> throw in.unexpected("'(', '=', '{' or '[' after " + keyword);
    }
  }

  private void meta(Term meta) {
    if (meta instanceof Term.Name name && name.name().equals("arches")) {
      applies =
          name.options().stream()
              .anyMatch(o -> o instanceof Term.Text text && text.bytes().equals(Constants.ARCH));
    } else if (meta instanceof Term.Name name && name.name().equals("bundled")) {
      if (name.options().size() != 1 || !(name.options().getFirst() instanceof Term.Text call)) {
        throw new Mistake(meta.at(), "meta bundled takes the name of one call, in quotes");
      }
      borrowed.add(call);
    } else if (meta.word().equals("automatic")) {
      automatic = true;
    } else if (!meta.word().equals("noextract")) {
      diagnostics.warn(meta.at(), "unknown meta directive " + meta.spelling() + " is ignored");
    }
  }

  private void resource(Position at) {
    String name = in.name();
    in.expect(Token.OPEN_BRACKET);
    Term base = terms.term();
    in.expect(Token.CLOSE_BRACKET);
    List<Term> values = in.accept(Token.COLON) ? terms.terms() : List.of();
    declarations.add(new Declaration.Resource(at, name, base, values));
  }

  private void type(Position at) {
    String name = in.name();
    List<String> parameters = new ArrayList<>();
    if (in.accept(Token.OPEN_BRACKET)) {
      if (in.atEndOfLine()) {
        members(at, name, parameters, true);
        return;
      }
      do {
        if (parameters.size() == MAX_PARAMETERS) {
          throw new Mistake(at, "a template has at most " + MAX_PARAMETERS + " parameters");
        }
        parameters.add(in.name());
      } while (in.accept(Token.COMMA));
      in.expect(Token.CLOSE_BRACKET);
    }
    if (in.token() == Token.OPEN_BRACE || in.token() == Token.OPEN_BRACKET) {
      aggregate(at, name, parameters);
    } else {
      declarations.add(new Declaration.Alias(at, name, parameters, terms.term()));
    }
  }

  private void aggregate(Position at, String name, List<String> parameters) {
    boolean union = in.token() == Token.OPEN_BRACKET;
    in.expect(in.token());
    members(at, name, parameters, union);
  }

  private void members(Position at, String name, List<String> parameters, boolean union) {
    Token close = union ? Token.CLOSE_BRACKET : Token.CLOSE_BRACE;
    List<Member> members = new ArrayList<>();
    while (!in.accept(close)) {
      if (in.token() == Token.END_OF_FILE) {
        throw new Mistake(at, name + " has no closing " + close);
      }
      line(() -> members.add(member()));
    }
    List<Term> attributes = terms.enclosed(Token.OPEN_BRACKET, Token.CLOSE_BRACKET);
    declarations.add(new Declaration.Aggregate(at, name, parameters, union, members, attributes));
  }

  private Member member() {
    return new Member(in.position(), in.name(), terms.term(), attributes());
  }

  private void call(Position at, String name) {
    in.expect(Token.OPEN_PAREN);
    List<Member> args = new ArrayList<>();
    if (in.token() != Token.CLOSE_PAREN) {
      do {
        args.add(member());
      } while (in.accept(Token.COMMA));
    }
    in.expect(Token.CLOSE_PAREN);
    Term result = in.token() == Token.NAME ? terms.term() : null;
    declarations.add(new Declaration.Call(at, name, args, result, attributes()));
  }

  private List<Term> attributes() {
    return terms.enclosed(Token.OPEN_PAREN, Token.CLOSE_PAREN);
  }
}
