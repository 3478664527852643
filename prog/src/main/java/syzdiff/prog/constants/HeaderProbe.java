package syzdiff.prog.constants;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.ConstantUses;

/** Reads the values of C constants out of the compiler's assembly text, so that nothing is run. */
final class HeaderProbe {
  /** Each name has a line of its own under a made-up file name, so errors say which is missing. */
  private static final Pattern REJECTED =
      Pattern.compile("(?m)^probed:(\\d{1,9}):\\d+: error: (.*)");

  /** The names that are left out, each with the first of the compiler's errors about it. */
  record Outcome(Map<String, Long> values, Map<String, String> refusals) {}

  private static final Pattern VALUE =
      Pattern.compile("(?m)^value_of_(\\w+):\\s+\\.(quad|zero)\\s+(-?\\d+)$");

  private record Compilation(boolean succeeded, String output) {}

  private final String compiler;
  private final List<Path> headerFolders;

  HeaderProbe(String compiler, List<Path> headerFolders) {
    this.compiler = compiler;
    this.headerFolders = headerFolders;
  }

  /** The values of those names that the file's headers and defines make integer constants. */
  Outcome evaluate(ConstantUses uses) throws InterruptedException {
    List<String> names = new ArrayList<>(uses.names());
    Map<String, String> refusals = new TreeMap<>();
    while (true) {
      Compilation compilation = compile(source(uses, names));
      if (compilation.succeeded()) {
        return new Outcome(values(compilation.output()), refusals);
      }
      for (MatchResult error : REJECTED.matcher(compilation.output()).results().toList()) {
        int line = Integer.parseInt(error.group(1)) - 1;
        if (line >= 0 && line < names.size()) {
          refusals.putIfAbsent(names.get(line), error.group(2));
        }
      }
      if (!names.removeAll(refusals.keySet())) {
        throw new UserException(
            "the headers of %s do not compile; check its include lines and -headers:\n%s"
                .formatted(uses.file(), compilation.output().strip()));
      }
    }
  }

  private static String source(ConstantUses uses, List<String> names) {
    List<String> lines = new ArrayList<>();
    lines.add("#define _GNU_SOURCE");
    // A header that programs share with the kernel may count on them to include these.
    Stream.of("stddef.h", "stdint.h", "stdbool.h")
        .forEach(name -> lines.add("#include <" + name + ">"));
    lines.add("#include <asm/unistd.h>");
    // Installed headers have lost the uapi/ that they have in the kernel's tree.
    uses.headers().forEach(path -> lines.add("#include <" + path.replaceFirst("^uapi/", "") + ">"));
    uses.defines().forEach((name, value) -> lines.add("#define " + name + " (" + value + ")"));
    lines.add("#line 1 \"probed\"");
    names.forEach(name -> lines.add("unsigned long long value_of_" + name + " = " + name + ";"));
    return String.join("\n", lines) + "\n";
  }

  private static Map<String, Long> values(String assembly) {
    Map<String, Long> values = new TreeMap<>();
    VALUE
        .matcher(assembly)
        .results()
        .forEach(m ->
            values.put(m.group(1), m.group(2).equals("zero") ? 0 : Long.parseLong(m.group(3))));
    return values;
  }

  private Compilation compile(String source) throws InterruptedException {
    List<String> command = new ArrayList<>(List.of(compiler, "-w", "-ftrack-macro-expansion=0"));
    headerFolders.forEach(folder -> command.add("-I" + folder.toAbsolutePath()));
    command.addAll(List.of("-S", "-o", "-", "-x", "c", "-"));
    try {
      Path input = Files.createTempFile("syz-diff-constants", ".c");
      try {
        Files.writeString(input, source, ISO_8859_1);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("LC_ALL", "C");
        Process process = builder.redirectInput(input.toFile()).start();
        String output = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
        return new Compilation(process.waitFor() == 0, output);
      } finally {
        Files.delete(input);
      }
    } catch (IOException e) {
      throw new UserException(
          "cannot run " + compiler + ": " + e.getMessage() + "; install gcc, or name one with -cc",
          e);
    }
  }
}
