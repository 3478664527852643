package syzdiff.executor.csource;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.executor.guest.Agent;

/**
 * Gathers the agent's headers that a reproducer uses, their C files, and all that those include.
 */
final class SourceBundle {
  private static final Pattern LOCAL_INCLUDE = Pattern.compile("#include \"([^\"]+)\".*");

  private final Set<String> headers = new HashSet<>();
  private final Set<String> libraryIncludes = new TreeSet<>();
  private final Set<String> kernelIncludes = new TreeSet<>();
  private final StringBuilder declarations = new StringBuilder();
  private final StringBuilder definitions = new StringBuilder();

  /** Takes a path such as {@code runtime/memory.h}. */
  void require(String header) {
    if (headers.contains(header)) {
      return;
    }
    Set<String> added = new TreeSet<>();
    declare(header, added);
    for (String each : added) {
      String file = each.substring(0, each.length() - 1) + "c";
      Agent.source(file).ifPresent(text -> define(file, text));
    }
  }

  void requireSystem(String header) {
    libraryIncludes.add("#include <" + header + ">\n");
  }

  String around(String program) {
    // The kernel's headers step aside for the C library's only if those come first.
    String includes = String.join("", libraryIncludes) + String.join("", kernelIncludes);
    return read("repro/template.c")
        .replace("@INCLUDES@", includes)
        .replace("@DECLARATIONS@", declarations)
        .replace("@DEFINITIONS@\n", definitions.toString().stripTrailing() + "\n")
        .replace("@PROGRAM@", program);
  }

  private void declare(String header, Set<String> added) {
    if (headers.add(header)) {
      added.add(header);
      String text = read(header);
      text.lines().flatMap(line -> included(line).stream()).forEach(inner -> declare(inner, added));
      declarations.append(body(text)).append("\n\n");
    }
  }

  private void define(String file, String text) {
    definitions.append("// ---- " + file + " ----\n\n").append(body(text)).append("\n\n");
    text.lines().flatMap(line -> included(line).stream()).forEach(this::require);
  }

  /** The text without its includes, of which those of the system go to the top of the file. */
  private String body(String text) {
    var body = new StringBuilder();
    for (String line : text.lines().toList()) {
      if (line.startsWith("#include <")) {
        (line.startsWith("#include <linux/") ? kernelIncludes : libraryIncludes).add(line + "\n");
      } else if (included(line).isEmpty() && !line.equals("#pragma once")) {
        body.append(line).append('\n');
      }
    }
    return body.toString().replaceAll("\n{3,}", "\n\n").strip();
  }

  private static Optional<String> included(String line) {
    Matcher matcher = LOCAL_INCLUDE.matcher(line);
    return matcher.matches() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  private static String read(String path) {
    return Agent.source(path)
        .orElseThrow(() -> new IllegalStateException("the agent has no source file " + path));
  }
}
