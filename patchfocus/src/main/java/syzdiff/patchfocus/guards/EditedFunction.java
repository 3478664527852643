package syzdiff.patchfocus.guards;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.patchfocus.source.Statement;
import syzdiff.prog.api.Internal;

/** A function on one side of a series, with the lines that only this side has. */
@Internal
public final class EditedFunction {
  private static final Pattern WORD = Pattern.compile("\\w++");

  private final String path;
  private final SourceFunction function;
  private final List<Statement> statements;
  private final List<Guard> guards;
  private final BitSet edited;
  private final Set<String> words = new HashSet<>();

  private EditedFunction(String path, CFile file, SourceFunction function, BitSet edited) {
    this.path = path;
    this.function = function;
    this.edited = edited;
    statements = file.statements(function);
    guards = Guard.allIn(statements);
    for (int line = function.first(); line <= function.last(); line++) {
      WORD.matcher(file.code(line)).results().forEach(word -> words.add(word.group()));
    }
  }

  /** The functions of C files that hold a changed line, or border a deletion. */
  public static List<EditedFunction> of(Map<String, List<ChangedLine>> changes, SourceTree tree) {
    List<EditedFunction> functions = new ArrayList<>();
    changes.forEach((path, lines) -> {
      if (path.endsWith(".c") || path.endsWith(".h")) {
        CFile file = tree.file(path);
        BitSet edited = new BitSet();
        lines.stream().filter(ChangedLine::added).forEach(line -> edited.set(line.line()));
        lines.stream()
            .flatMap(line -> file.functionAt(line.line()).stream())
            .distinct()
            .forEach(function -> functions.add(new EditedFunction(path, file, function, edited)));
      }
    });
    return functions;
  }

  public String path() {
    return path;
  }

  public SourceFunction function() {
    return function;
  }

  public String name() {
    return function.name();
  }

  public List<Guard> guards() {
    return guards;
  }

  public List<Statement> editedStatements() {
    return statements.stream().filter(this::isEdited).toList();
  }

  /** The guards whose condition or whose jump only this side has. */
  public List<Guard> editedGuards() {
    return guards.stream().filter(guard -> editedLine(guard).isPresent()).toList();
  }

  /** The first line of a guard's condition, or else of its jump, that only this side has. */
  Optional<Integer> editedLine(Guard guard) {
    return Stream.concat(Stream.of(guard.head()), Stream.ofNullable(guard.jump()))
        .filter(this::isEdited)
        .map(this::editedLine)
        .findFirst();
  }

  int editedLine(Statement statement) {
    return edited.nextSetBit(statement.first());
  }

  boolean isEdited(Statement statement) {
    int line = editedLine(statement);
    return line >= 0 && line <= statement.last();
  }

  boolean mentions(String word) {
    return words.contains(word);
  }

  boolean declaresPointer(String variable) {
    Pattern declaration = Pattern.compile("\\w\\s++\\*++" + Pattern.quote(variable) + "\\b");
    return statements.stream().anyMatch(s -> declaration.matcher(s.text()).find());
  }
}
