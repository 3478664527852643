package syzdiff.describe.c;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Where the functions and initialisers of one file are. Each is parsed when it is asked for. */
final class FileIndex {
  private final CTokens tokens;

  /** The bracket that opens the parameters, by the function's name. */
  private final Map<String, Integer> functions = new HashMap<>();

  private final Map<String, Optional<CExpression.Initialiser>> initialisers = new HashMap<>();

  FileIndex(CTokens tokens) {
    this.tokens = tokens;
    for (int at = 0; at < tokens.size(); at = tokens.closing(at) + 1) {
      if (tokens.at(at).equals("(")
          && tokens.at(afterAnnotations(tokens.closing(at) + 1)).equals("{")) {
        functions.putIfAbsent(tokens.at(at - 1), at);
      }
    }
  }

  CTokens tokens() {
    return tokens;
  }

  Optional<CDefinition> function(String name, CUnit compiledIn) {
    return Optional.ofNullable(functions.get(name))
        .map(start -> new StatementParser(tokens, start))
        .map(parser -> new CDefinition(compiledIn, name, parser.parameters(), parser.body()));
  }

  /** That of a variable, which may be a static one inside a function. */
  Optional<CExpression.Initialiser> initialiser(String variable) {
    return initialisers.computeIfAbsent(variable, this::findInitialiser);
  }

  private Optional<CExpression.Initialiser> findInitialiser(String variable) {
    for (int at = 0; at < tokens.size(); at++) {
      if (tokens.at(at).equals(variable) && !tokens.at(at - 1).equals(".")) {
        int next = at + 1;
        while (tokens.at(next).equals("[")) {
          next = tokens.closing(next) + 1;
        }
        next = afterAnnotations(next);
        if (tokens.at(next).equals("=") && tokens.at(next + 1).equals("{")) {
          return Optional.of(new CParser(tokens, next + 1, Map.of()).initialiser());
        }
      }
    }
    return Optional.empty();
  }

  /** Passes over the likes of __read_mostly and __releases(lock). */
  private int afterAnnotations(int from) {
    int at = from;
    while (tokens.at(at).startsWith("__")) {
      at = (tokens.at(at + 1).equals("(") ? tokens.closing(at + 1) : at) + 1;
    }
    return at;
  }
}
