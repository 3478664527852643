package syzdiff.describe.netlink.code;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the functions and macros of one file are. It leans on kernel style, where a function's
 * braces stand in the first column, and parses a body only when it is asked for.
 */
final class FileIndex {
  private static final Pattern INCLUDE = Pattern.compile("#\\s*include\\s*([<\"][^>\"]+)");
  private static final Pattern DEFINE = Pattern.compile("#\\s*define\\s+(\\w+)");

  /** {@code body} is of statements for a function, and one return for a macro. */
  record Parsed(List<String> parameters, List<CStmt> body) {}

  private final String text;
  private final List<String> includes = new ArrayList<>();
  private final Map<String, Integer> macros = new HashMap<>();
  private final Map<String, Integer> functions = new HashMap<>();
  private final Map<Integer, Parsed> parsed = new HashMap<>();

  FileIndex(String text) {
    this.text = text;
    Matcher define = DEFINE.matcher(text);
    Matcher include = INCLUDE.matcher(text);
    int signature = -1;
    for (int at = 0, end; at < text.length(); at = end) {
      end = BodyTokens.endOfDirective(text, at);
      char first = text.charAt(at);
      if (first == '#' && define.region(at, end).lookingAt()) {
        macros.putIfAbsent(define.group(1), define.end());
      } else if (first == '#' && include.region(at, end).lookingAt()) {
        includes.add(include.group(1));
      } else if (BodyTokens.isWordCharacter(first)) {
        int open = text.indexOf('(', at, end);
        signature = open > 0 ? open : signature;
      } else if (first == '{' && signature > 0) {
        int start = signature;
        while (start > 0 && BodyTokens.isWordCharacter(text.charAt(start - 1))) {
          start--;
        }
        functions.putIfAbsent(text.substring(start, signature), signature);
        signature = -1;
      }
    }
  }

  String text() {
    return text;
  }

  /** Each with its opening quote or angle bracket. */
  List<String> includes() {
    return includes;
  }

  boolean hasFunction(String name) {
    return functions.containsKey(name);
  }

  Optional<Parsed> function(String name) {
    return Optional.ofNullable(functions.get(name))
        .map(at -> parsed.computeIfAbsent(at, this::parseFunction));
  }

  Optional<Parsed> macro(String name) {
    return Optional.ofNullable(macros.get(name))
        .map(at -> parsed.computeIfAbsent(at, this::parseMacro));
  }

  private Parsed parseFunction(int open) {
    int body = text.indexOf("\n{", open);
    int end = text.indexOf("\n}", body);
    return new Parsed(
        parameters(text.substring(open, body)),
        new BodyParser(text.substring(body, end < 0 ? text.length() : end)).block());
  }

  private Parsed parseMacro(int afterName) {
    String rest = text.substring(afterName, BodyTokens.endOfDirective(text, afterName));
    int body = rest.startsWith("(") ? rest.indexOf(')') + 1 : 0;
    return new Parsed(
        parameters(rest.substring(0, body)),
        List.of(new CStmt.Return(new BodyParser(" " + rest.substring(body)).expression())));
  }

  /** A parameter's name is its last word outside brackets. */
  private static List<String> parameters(String list) {
    List<String> names = new ArrayList<>();
    String name = "";
    int depth = 0;
    for (String token : BodyTokens.of(list)) {
      depth += "([".contains(token) ? 1 : ")]".contains(token) ? -1 : 0;
      if (depth == 0 || (depth == 1 && token.equals(","))) {
        names.add(name);
      } else if (depth == 1 && BodyTokens.isWordCharacter(token.charAt(0))) {
        name = token;
      }
      if (depth == 0) {
        break;
      }
    }
    return names;
  }
}
