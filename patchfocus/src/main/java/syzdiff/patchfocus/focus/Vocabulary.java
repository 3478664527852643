package syzdiff.patchfocus.focus;

import com.google.common.io.Files;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.Distances;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.HunkLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.CodeText;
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

  private static final Pattern WORD = Pattern.compile("\\b[A-Za-z_]\\w{2,63}+\\b");
  private static final Pattern MACRO = Pattern.compile("\\b[A-Z][A-Z0-9_]{2,63}+\\b");
  private static final String LITERAL =
      "(0[xX]\\p{XDigit}{1,16}+|[1-9]\\d{0,17}+|0[0-7]{1,20}+)[uUlL]*+\\b";
  private static final Pattern NUMBER = Pattern.compile("\\b" + LITERAL);
  private static final Pattern DEFINE =
      Pattern.compile(
          "#\\s*+define\\s++(\\w++)[ \\t]++\\(?(?:(BIT\\(|1[uUlL]*+ ?<< ?))?" + LITERAL);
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
          "inline");

  private final Set<Long> constants = new LinkedHashSet<>();
  private final Set<String> words = new LinkedHashSet<>();

  static Vocabulary ofPatch(@Nullable Series series, SourceTree tree) {
    Vocabulary found = new Vocabulary();
    List<FileChange> changes = series == null ? List.of() : series.changes();
    changes = changes.stream().filter(change -> change.path().matches(".*\\.[ch]")).toList();
    for (FileChange change : changes) {
      found.words.add(Files.getNameWithoutExtension(change.path()));
      change.hunks().forEach(found::addHunk);
    }
    changes.stream()
        .map(FileChange::path)
        .distinct()
        .forEach(path -> found.addDefines(tree.text(path)));
    return found;
  }

  /** This vocabulary, and that of the code on the way to the targets. */
  Vocabulary along(Distances distances, KernelBinary binary, SourceTree tree) {
    Vocabulary found = new Vocabulary();
    found.constants.addAll(constants.stream().limit(MAX_CONSTANTS / 2).toList());
    for (Distances.Measured function :
        distances.nearest().stream().limit(NEAR_FUNCTIONS).toList()) {
      int least = Arrays.stream(function.blocks()).min().orElse(0);
      if (least <= NEAR_DISTANCE) {
        found.addFunction(function, least, binary, tree);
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

  private void addHunk(Hunk hunk) {
    addAll(WORD, hunk.heading());
    List<String> code =
        CodeText.strip(hunk.lines().stream().map(HunkLine::text).toList(), false, true);
    for (int i = 0; i < code.size(); i++) {
      if (!code.get(i).stripLeading().startsWith("* ")) {
        addAll(WORD, code.get(i));
        if (hunk.lines().get(i).kind() != HunkLine.Kind.CONTEXT) {
          NUMBER.matcher(code.get(i)).results().forEach(n -> constants.add(parse(n.group(1))));
        }
      }
    }
  }

  private void addDefines(String text) {
    for (Matcher define = DEFINE.matcher(text); define.find(); ) {
      if (words.contains(define.group(1))) {
        long value = parse(define.group(3));
        constants.add(define.group(2) == null ? value : 1L << value);
      }
    }
  }

  private void addFunction(
      Distances.Measured function, int least, KernelBinary binary, SourceTree tree) {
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
        addEnclosing(tree.file(line.path()), line.line(), least <= 1);
      }
    }
  }

  /**
   * Adds the macros of the conditions and case labels that lead to a line. In a changed function it
   * adds all others too, except those under other labels.
   */
  private void addEnclosing(CFile file, int line, boolean changed) {
    List<Statement> statements = file.functionAt(line).map(file::statements).orElse(List.of());
    int indent = Integer.MAX_VALUE;
    boolean inLabels = false;
    for (Statement statement : statements.reversed()) {
      if (statement.first() <= line && statement.indent() > 0) {
        boolean encloses = statement.indent() < indent || (inLabels && statement.isCase());
        inLabels = encloses && statement.isCase();
        indent = Math.min(indent, statement.indent());
        if (encloses) {
          addAll(MACRO, statement.text());
        }
      }
    }
    if (changed && statements.stream().noneMatch(Statement::isCase)) {
      statements.forEach(statement -> addAll(MACRO, statement.text()));
    }
  }

  private void addAll(Pattern pattern, String text) {
    pattern.matcher(text).results().map(MatchResult::group).forEach(words::add);
  }

  private static long parse(String literal) {
    boolean hex = literal.startsWith("0x") || literal.startsWith("0X");
    return Long.parseUnsignedLong(
        literal.substring(hex ? 2 : 0), hex ? 16 : literal.startsWith("0") ? 8 : 10);
  }
}
