package syzdiff.kernel.kconfig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.kernel.kconfig.Condition.All;
import syzdiff.kernel.kconfig.Condition.On;

/** Reads the Kconfig files of x86 for the ways in which each option can come to be on. */
final class KconfigReader {
  /** Both are many times what the kernel has. Anything beyond them is left out. */
  private static final int MAX_NESTING = 100;

  private static final long MAX_FILE_BYTES = 4 << 20;

  private static final Pattern STATEMENT = Pattern.compile("\\s*+(\\w++)\\s*+(.*+)");
  private static final Pattern STRING = Pattern.compile("\"[^\"]*+\"");
  private static final Pattern IF = Pattern.compile("\\sif[\\s(]");

  /** In order of preference. */
  enum Means {
    PROMPT,
    DEFAULT,
    SELECT
  }

  /** The option is on, or for a prompt may be set, when the condition holds. */
  record Way(Means means, Condition condition, Optional<String> selector) {}

  private final Path tree;
  private final ListMultimap<String, Way> ways = ArrayListMultimap.create();
  private final Set<Path> seen = new HashSet<>();

  /** Lists, as they may follow what they apply to. A menu's visibility limits only prompts. */
  private record Block(List<Condition> dependencies, List<Condition> visibility) {}

  private final Deque<Block> blocks = new ArrayDeque<>();

  private List<Condition> dependencies = new ArrayList<>();
  private String option = "";

  private KconfigReader(Path tree) {
    this.tree = tree;
  }

  static ListMultimap<String, Way> read(Path tree) throws IOException {
    KconfigReader reader = new KconfigReader(tree.toRealPath());
    reader.source("Kconfig", 0);
    return reader.ways;
  }

  private void source(String name, int depth) throws IOException {
    Path file = tree.resolve(name.replace("$(SRCARCH)", "x86").replace("\0", ""));
    if (depth > MAX_NESTING
        || !Files.isRegularFile(file)
        || !file.toRealPath().startsWith(tree)
        || Files.size(file) > MAX_FILE_BYTES
        || !seen.add(file.toRealPath())) {
      return;
    }
    boolean inHelp = false;
    int helpIndent = 0;
    for (String line : Files.readString(file, ISO_8859_1).replace("\\\n", " ").split("\n")) {
      // Help text ends at the first line that is indented less than its own first line.
      if (inHelp && !line.isBlank()) {
        helpIndent = helpIndent == 0 ? indent(line) : helpIndent;
        inHelp = helpIndent > 0 && indent(line) >= helpIndent;
      }
      Matcher statement = STATEMENT.matcher(line);
      if (inHelp || !statement.matches()) {
        continue;
      }
      switch (statement.group(1)) {
        case "help" -> {
          inHelp = true;
          helpIndent = 0;
        }
        case "source" -> source(statement.group(2).replace("\"", "").strip(), depth + 1);
        default -> statement(statement.group(1), code(statement.group(2)));
      }
    }
  }

  private static int indent(String line) {
    int column = 0;
    for (int i = 0; i < line.length() && Character.isWhitespace(line.charAt(i)); i++) {
      column = line.charAt(i) == '\t' ? (column / 8 + 1) * 8 : column + 1;
    }
    return column;
  }

  /** Without its comment and the contents of its strings. */
  private static String code(String text) {
    String code = STRING.matcher(text).replaceAll("\"\"");
    return (code.contains("#") ? code.substring(0, code.indexOf('#')) : code).strip();
  }

  private void statement(String keyword, String rest) {
    Matcher guard = IF.matcher(rest);
    boolean guarded = guard.find();
    String value = guarded ? rest.substring(0, guard.start()).strip() : rest;
    Condition when = guarded ? Condition.parse(rest.substring(guard.end() - 1)) : All.TRUE;
    switch (keyword) {
      case "config", "menuconfig" -> begin(rest);
      case "comment" -> begin("");
      case "menu", "choice", "if" -> {
        begin("");
        blocks.push(new Block(dependencies, new ArrayList<>()));
        if (keyword.equals("if")) {
          dependencies.add(Condition.parse(rest));
        }
      }
      case "endmenu", "endchoice", "endif" -> {
        blocks.poll();
        begin("");
      }
      case "depends" -> dependencies.add(Condition.parse(rest.replaceFirst("^on", "")));
      case "visible" -> {
        if (!blocks.isEmpty()) {
          blocks.getFirst().visibility().add(Condition.parse(rest.replaceFirst("^if", "")));
        }
      }
      case "bool", "tristate", "prompt" -> {
        if (!value.isEmpty()) {
          add(option, Means.PROMPT, when);
        }
      }
      case "default", "def_bool", "def_tristate" ->
          add(option, Means.DEFAULT, new All(List.of(Condition.parse(value), when)));
      case "select" -> add(value, Means.SELECT, new All(List.of(new On(option), when)));
      default -> {}
    }
  }

  private void begin(String name) {
    option = name;
    dependencies = new ArrayList<>();
  }

  private void add(String target, Means means, Condition when) {
    if (option.isEmpty() || blocks.size() > MAX_NESTING) {
      return;
    }
    List<Condition> parts = new ArrayList<>();
    for (Block block : blocks.reversed()) {
      parts.add(new All(block.dependencies()));
      if (means == Means.PROMPT) {
        parts.add(new All(block.visibility()));
      }
    }
    parts.add(new All(dependencies));
    parts.add(when);
    ways.put(
        target,
        new Way(
            means, new All(parts), means == Means.SELECT ? Optional.of(option) : Optional.empty()));
  }
}
