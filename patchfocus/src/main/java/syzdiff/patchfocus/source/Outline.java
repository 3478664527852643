package syzdiff.patchfocus.source;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the functions and statements of a C file without preprocessing it. It leans on kernel
 * style: a brace in the first column ends a function, whatever the #if branches above it did.
 */
final class Outline {
  private static final Pattern CALL = Pattern.compile("\\b(\\w++)\\s*+\\(\\s*+(\\w*+)");
  private static final Pattern ATTRIBUTE =
      Pattern.compile(
          "__(attribute__|printf|scanf|alloc_size|realloc_size|aligned|section|diagnose_as)");
  private static final Pattern HEAD =
      Pattern.compile("(}\\s*)?((else|do|if|for|while|switch|scoped_guard)\\b|\\w*for_?each)");

  private Outline() {}

  /** Reports all that is defined with braces. {@code code} has neither comments nor directives. */
  static void definitions(
      List<String> code, Consumer<SourceFunction> functions, Consumer<BracedDefinition> others) {
    StringBuilder header = new StringBuilder();
    String name = "";
    int first = 0;
    int open = 0;
    int depth = 0;
    for (int line = 1; line <= code.size(); line++) {
      String text = code.get(line - 1);
      depth = text.startsWith("}") ? Math.min(depth, 1) : depth;
      if (depth == 0 && text.isEmpty() && header.indexOf("(") >= 0 && isBalanced(header)) {
        header.setLength(0); // A macro call with no semicolon.
      }
      for (int i = 0; i < text.length(); i++) {
        char c = text.charAt(i);
        if (c == '{' && depth++ == 0) {
          name = nameOf(header.toString());
          open = line;
        } else if (c == '}' && depth > 0 && --depth == 0) {
          if (name.isEmpty()) {
            others.accept(new BracedDefinition(header.toString().strip(), first, line));
          } else {
            functions.accept(new SourceFunction(name, first, open, line));
          }
          header.setLength(0);
        } else if (depth == 0 && c == ';') {
          header.setLength(0);
        } else if (depth == 0 && (c > ' ' || !header.isEmpty())) {
          first = header.isEmpty() ? line : first;
          header.append(c);
        }
      }
      header.append(header.isEmpty() || depth > 0 ? "" : " ");
    }
  }

  /** The function that a header defines, or "" if it starts a type or an initialiser. */
  private static String nameOf(String header) {
    if (header.contains("=") || !isBalanced(header) || !header.strip().endsWith(")")) {
      return "";
    }
    for (Matcher call = CALL.matcher(header); call.find(); ) {
      String name = call.group(1);
      if (name.contains("SYSCALL_DEFINE")) {
        return (name.startsWith("COMPAT") ? "compat_sys_" : "sys_") + call.group(2);
      } else if (name.startsWith("BPF_CALL_") || name.startsWith("DEFINE_")) {
        return call.group(2);
      } else if (!ATTRIBUTE.matcher(name).matches()) {
        return name;
      }
    }
    return "";
  }

  static List<Statement> statements(List<String> code, SourceFunction function) {
    List<Statement> statements = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    int first = 0;
    int parentheses = 0;
    int start = code.get(function.open() - 1).endsWith("{") ? function.open() + 1 : function.open();
    for (int line = start; line <= function.last(); line++) {
      String part = code.get(line - 1).strip();
      if (part.isEmpty()) {
        continue;
      }
      first = text.isEmpty() ? line : first;
      text.append(text.isEmpty() ? "" : " ").append(part);
      parentheses += nesting(part);
      boolean closed = ";{}:".indexOf(part.charAt(part.length() - 1)) >= 0;
      if (parentheses <= 0 && (closed || HEAD.matcher(text).lookingAt())) {
        statements.add(new Statement(first, line, indent(code.get(first - 1)), text.toString()));
        text.setLength(0);
        parentheses = 0;
      }
    }
    return statements;
  }

  private static boolean isBalanced(CharSequence text) {
    return nesting(text) == 0;
  }

  private static int nesting(CharSequence text) {
    return text.chars().map(c -> c == '(' ? 1 : c == ')' ? -1 : 0).sum();
  }

  private static int indent(String line) {
    int column = 0;
    for (int i = 0; i < line.length() && line.charAt(i) <= ' '; i++) {
      column = line.charAt(i) == '\t' ? (column / 8 + 1) * 8 : column + 1;
    }
    return column;
  }
}
