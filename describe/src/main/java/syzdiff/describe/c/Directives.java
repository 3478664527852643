package syzdiff.describe.c;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.patchfocus.source.Kconfig;

/** The macros that one file defines, and the headers that it includes, as it names them. */
record Directives(Map<String, CMacro> macros, List<String> includes) {
  private static final Pattern DEFINE =
      Pattern.compile("\\s*+define\\s++(\\w++)(?:\\(([^)]*+)\\))?");
  private static final Pattern INCLUDE = Pattern.compile("\\s*+include\\s*+[<\"]([^>\"]++)");

  /** Looks only at lines that start with #, since a unit includes a thousand headers. */
  static Directives of(String file, Kconfig config) {
    Directives found = new Directives(new LinkedHashMap<>(), new ArrayList<>());
    Conditionals conditionals = new Conditionals(config);
    String text = "\n" + file;
    for (int at = text.indexOf("\n#"), end; at >= 0; at = text.indexOf("\n#", end)) {
      end = CTokens.endOfDirective(text, at + 1);
      String line = text.substring(at + 2, end);
      Matcher define = DEFINE.matcher(line);
      Matcher include = INCLUDE.matcher(line);
      if (conditionals.isOn() && define.lookingAt()) {
        found.macros.putIfAbsent(
            define.group(1), new CMacro(define.group(2), line.substring(define.end())));
      } else if (conditionals.isOn() && include.lookingAt()) {
        found.includes.add(include.group(1));
      }
      conditionals.follow(line);
    }
    return found;
  }
}
