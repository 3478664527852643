package syzdiff.patchfocus.focus;

import com.google.common.io.Files;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Distances;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.CodeText;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.patchfocus.source.Statement;

/** Collects the numbers and names that a program is likely to need, the most telling first. */
final class Vocabulary {
  /** A longer list would only make each of its entries rarer. */
  private static final int MAX_CONSTANTS = 128;

  private static final int MAX_WORDS = 2_000;

  /** Beyond these functions, the paths are those of any call of the subsystem. */
  private static final int NEAR_FUNCTIONS = 12;

  private static final int NEAR_DISTANCE = 45;

  /** The type of an nfnetlink message has its subsystem in the high byte. */
  private static final String NFNETLINK_SUBSYSTEM = "NFNL_SUBSYS_";

  private static final Pattern WORD = Pattern.compile("\\b[A-Za-z_]\\w{2,63}+\\b");
  private static final Pattern MACRO = Pattern.compile("\\b[A-Z][A-Z0-9_]{2,63}+\\b");
  private static final Pattern KIND_NAME = Pattern.compile("\"([\\w./:-]{1,40}+)\"");
  private static final Set<String> KEYWORDS =
      Set.of(
          "struct",
          "return",
          "static",
          "const",
          "int",
          "long",
          "void",
          "unsigned",
          "char",
          "else",
          "goto",
          "for",
          "while",
          "break",
          "case",
          "switch",
          "sizeof",
          "bool",
          "NULL",
          "inline",
          "THIS_MODULE",
          "ARRAY_SIZE");

  private final KernelBinary binary;
  private final SourceTree tree;
  private final NamedValues values;
  private final Set<Long> constants = new LinkedHashSet<>();
  private final Set<String> words = new LinkedHashSet<>();

  private Vocabulary(KernelBinary binary, SourceTree tree, NamedValues values) {
    this.binary = binary;
    this.tree = tree;
    this.values = values;
  }

  /** {@code limits} are the numbers that the changed conditions compare with. */
  static Vocabulary ofPatch(
      @Nullable Series series,
      List<Long> limits,
      KernelBinary binary,
      SourceTree tree,
      NamedValues values) {
    Vocabulary found = new Vocabulary(binary, tree, values);
    limits.forEach(limit -> found.constants.addAll(List.of(limit - 1, limit, limit + 1)));
    if (series == null) {
      return found;
    }
    for (FileChange change : series.changes()) {
      if (isC(change.path())) {
        found.words.add(Files.getNameWithoutExtension(change.path()));
        change.hunks().forEach(hunk -> found.addHunk(change.path(), hunk));
      }
    }
    series
        .changedLines()
        .forEach((path, lines) -> {
          if (isC(path)) {
            BitSet entries = new BitSet();
            lines.forEach(
                line -> entries.or(RegistrationLines.ofEntry(tree.file(path), line.line())));
            found.addLines(path, entries);
          }
        });
    return found;
  }

  /** The numbers in some code of a file, written out or named. */
  static List<Long> numbersIn(String path, String code, NamedValues values) {
    return Stream.concat(
            NamedValues.literals(code).stream(),
            MACRO
                .matcher(code)
                .results()
                .flatMap(name -> values.number(path, name.group()).stream()))
        .toList();
  }

  private static boolean isC(String path) {
    return FileKind.of(path) == FileKind.SOURCE && (path.endsWith(".c") || path.endsWith(".h"));
  }

  /** This vocabulary, and that of the code on the way to the targets. */
  Vocabulary along(Distances distances, CallGraph graph) {
    Vocabulary found = new Vocabulary(binary, tree, values);
    found.constants.addAll(constants.stream().limit(MAX_CONSTANTS / 2).toList());
    found.addWay(distances.way(), graph);
    for (Distances.Measured function :
        distances.nearest().stream().limit(NEAR_FUNCTIONS).toList()) {
      int least = Arrays.stream(function.blocks()).min().orElse(0);
      if (least <= NEAR_DISTANCE) {
        found.addFunction(function, least);
      }
      if (least <= 1) {
        found.addRegistrations(function.flow().function(), graph);
      }
    }
    found.words.addAll(words);
    return found;
  }

  List<Long> constants() {
    return constants.stream().limit(MAX_CONSTANTS).toList();
  }

  Set<String> words() {
    return new LinkedHashSet<>(
        words.stream().filter(w -> !KEYWORDS.contains(w)).limit(MAX_WORDS).toList());
  }

  private void addHunk(String path, Hunk hunk) {
    addAll(WORD, hunk.heading());
    List<String> code =
        CodeText.strip(hunk.lines().stream().map(HunkLine::text).toList(), false, true);
    for (int i = 0; i < code.size(); i++) {
      if (!code.get(i).stripLeading().startsWith("* ")) {
        addAll(WORD, code.get(i));
        if (hunk.lines().get(i).kind() != HunkLine.Kind.CONTEXT
            && constants.size() < MAX_CONSTANTS) {
          constants.addAll(numbersIn(path, code.get(i), values));
        }
      }
    }
  }

  /** Adds what selects each step: the labels above its call, and how its handler is registered. */
  private void addWay(List<Distances.Step> way, CallGraph graph) {
    Long2ObjectMap<SourceLine> lines =
        binary.debugInfo().linesAt(way.stream().mapToLong(Distances.Step::site).toArray());
    for (Distances.Step step : way) {
      SourceLine line = lines.get(step.site());
      if (line != null && line.path().endsWith(".c")) {
        for (Statement outer : enclosing(tree.file(line.path()), line.line())) {
          if (outer.isCase()) {
            addAll(MACRO, outer.text());
            constants.addAll(numbersIn(line.path(), outer.text(), values));
          }
        }
      }
      addRegistrations(step.function(), graph);
    }
  }

  private void addRegistrations(Symbol function, CallGraph graph) {
    graph
        .registrars(function)
        .forEach(
            (path, name) -> addLines(path, RegistrationLines.ofHandler(tree.file(path), name)));
  }

  /** Adds the strings of some lines, and their macros with the values. */
  private void addLines(String path, BitSet lines) {
    List<String> text = lines.isEmpty() ? List.of() : tree.lines(path);
    Map<String, Long> named = new LinkedHashMap<>();
    for (int line : lines.stream().toArray()) {
      if (tree.file(path).isDirective(line)) {
        continue;
      }
      KIND_NAME.matcher(text.get(line - 1)).results().forEach(name -> words.add(name.group(1)));
      for (Matcher macro = MACRO.matcher(tree.file(path).code(line)); macro.find(); ) {
        String name = macro.group();
        words.add(name);
        values.text(path, name).ifPresent(words::add);
        values.number(path, name).ifPresent(value -> named.put(name, value));
      }
    }
    named.forEach((name, subsystem) -> {
      if (name.startsWith(NFNETLINK_SUBSYSTEM)) {
        named.forEach((command, value) -> {
          if (command.contains("_MSG_") && !command.endsWith("_MAX")) {
            constants.add(subsystem << Byte.SIZE | value);
          }
        });
      }
    });
    constants.addAll(named.values());
  }

  private void addFunction(Distances.Measured function, int least) {
    ControlFlow flow = function.flow();
    words.add(flow.function().sourceName());
    LongArrayList decisive = new LongArrayList();
    for (Site site : flow.sites()) {
      int distance = function.blocks()[flow.blockAt(site.address())];
      if (site instanceof Site.Comparison comparison && distance < ControlFlow.FAR) {
        constants.add(comparison.value());
      } else if (distance == least && !(site instanceof Site.Reference)) {
        decisive.add(site.address());
      }
    }
    for (int block = 0; block < flow.size(); block++) {
      if (function.blocks()[block] == least) {
        decisive.add(flow.ends()[block] - 1);
      }
    }
    for (SourceLine line :
        new LinkedHashSet<>(binary.debugInfo().linesAt(decisive.toLongArray()).values())) {
      if (line.path().endsWith(".c")) {
        CFile file = tree.file(line.path());
        enclosing(file, line.line()).forEach(statement -> addAll(MACRO, statement.text()));
        // A changed function gives all its macros, unless they are under other labels.
        List<Statement> all = statementsAround(file, line.line());
        if (least <= 1 && all.stream().noneMatch(Statement::isCase)) {
          all.forEach(statement -> addAll(MACRO, statement.text()));
        }
      }
    }
  }

  /** The statement at a line, and the conditions and case labels that lead to it. */
  private static List<Statement> enclosing(CFile file, int line) {
    List<Statement> found = new ArrayList<>();
    int indent = Integer.MAX_VALUE;
    boolean inLabels = false;
    for (Statement statement : statementsAround(file, line).reversed()) {
      if (statement.first() <= line && statement.indent() > 0) {
        boolean encloses = statement.indent() < indent || (inLabels && statement.isCase());
        inLabels = encloses && statement.isCase();
        indent = Math.min(indent, statement.indent());
        if (encloses) {
          found.add(statement);
        }
      }
    }
    return found;
  }

  private static List<Statement> statementsAround(CFile file, int line) {
    return file.functionAt(line).map(file::statements).orElse(List.of());
  }

  private void addAll(Pattern pattern, String text) {
    pattern.matcher(text).results().map(MatchResult::group).forEach(words::add);
  }
}
