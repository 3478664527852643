package syzdiff.describe.c;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.source.Kconfig;

/** The macros that one file defines, and the headers that it includes, as it names them. */
record Directives(Map<String, Macro> macros, List<String> includes) {
  private static final Pattern DEFINE =
      Pattern.compile("\\s*+define\\s++(\\w++)(?:\\(([^)]*+)\\))?");
  private static final Pattern INCLUDE = Pattern.compile("\\s*+include\\s*+[<\"]([^>\"]++)");

  /** {@code parameters} is null for a macro that takes no brackets. */
  record Macro(@Nullable String parameters, String body) {
    Optional<CExpression> expand(List<CExpression> arguments) {
      Map<String, CExpression> bound = new HashMap<>();
      String[] names = parameters == null ? new String[0] : parameters.split(",");
      for (int i = 0; i < Math.min(names.length, arguments.size()); i++) {
        bound.put(names[i].strip(), arguments.get(i));
      }
      return CParser.expression(CTokens.of(body), bound);
    }
  }

  /** Looks only at lines that start with #, since a unit includes a thousand headers. */
  static Directives of(String file, Kconfig config) {
    Directives found = new Directives(new LinkedHashMap<>(), new ArrayList<>());
    Conditionals conditionals = new Conditionals(config);
    String text = "\n" + file;
    for (int at = text.indexOf("\n#"), end; at >= 0; at = text.indexOf("\n#", end)) {
      end = CTokens.endOfLine(text, at + 1);
      String line = text.substring(at + 2, end);
      Matcher define = DEFINE.matcher(line);
      Matcher include = INCLUDE.matcher(line);
      if (conditionals.isOn() && define.lookingAt()) {
        found.macros.putIfAbsent(
            define.group(1), new Macro(define.group(2), line.substring(define.end())));
      } else if (conditionals.isOn() && include.lookingAt()) {
        found.includes.add(include.group(1));
      } else {
        conditionals.follow(line);
      }
    }
    return found;
  }
}
