package syzdiff.patchfocus.focus;

import com.google.common.base.Ascii;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.focus.PatchCoverage.FileCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.State;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.patchfocus.source.Statement;

/** Says from the source what a changed line that did not run is waiting for. */
final class LineNotes {
  private static final int MAX_TEXT = 100;
  private static final Pattern BRACES = Pattern.compile("^}\\s*+|\\s*+\\{$");

  private sealed interface Context {}

  private record InMacro(String name) implements Context {}

  /** {@code head} is the condition, loop, case or label that the line comes under. */
  private record InFunction(String name, @Nullable Statement head) implements Context {}

  private final Map<SourceLine, Context> contexts = new HashMap<>();

  LineNotes(SourceTree tree, List<FilePlan> files) {
    for (FilePlan plan : files) {
      Map<SourceFunction, List<Statement>> bodies = new HashMap<>();
      plan.lines()
          .forEach((changed, line) -> {
            if (line instanceof LinePlan.Watched) {
              contextOf(tree.file(plan.path()), changed.line(), bodies)
                  .ifPresent(
                      found -> contexts.put(new SourceLine(plan.path(), changed.line()), found));
            }
          });
    }
  }

  private static Optional<Context> contextOf(
      CFile file, int line, Map<SourceFunction, List<Statement>> bodies) {
    return file.macroAt(line)
        .<Context>map(InMacro::new)
        .or(() ->
            file.functionAt(line)
                .map(function ->
                    new InFunction(
                        function.name(),
                        headOf(bodies.computeIfAbsent(function, file::statements), line))));
  }

  /** Kernel style indents what depends on a statement, and puts labels further left. */
  private static @Nullable Statement headOf(List<Statement> body, int line) {
    List<Statement> upwards =
        body.reversed().stream().filter(statement -> statement.first() <= line).toList();
    return upwards.stream()
        .filter(statement -> statement.indent() < upwards.getFirst().indent())
        .findFirst()
        .filter(statement -> !text(statement).isEmpty())
        .orElse(null);
  }

  private static String text(Statement statement) {
    return Ascii.truncate(BRACES.matcher(statement.text()).replaceAll(""), MAX_TEXT, "...");
  }

  /** The same coverage, with notes on the lines that have none and need one. */
  PatchCoverage addTo(PatchCoverage coverage) {
    Set<String> missed =
        coverage.functions().stream()
            .filter(function -> function.instrumented() && !function.entered())
            .map(FunctionCoverage::name)
            .collect(Collectors.toSet());
    return new PatchCoverage(
        coverage.files().stream()
            .map(file ->
                new FileCoverage(
                    file.path(),
                    file.lines().stream().map(line -> noted(file.path(), line, missed)).toList()))
            .toList(),
        coverage.functions());
  }

  private LineCoverage noted(String path, LineCoverage line, Set<String> missed) {
    Context context = contexts.get(new SourceLine(path, line.line()));
    if (context == null || line.note() != null) {
      return line;
    }
    boolean ran = line.state() == State.REACHED;
    String note =
        switch (context) {
          case InMacro(String name) ->
              (ran ? "a line that uses %s ran" : "no line that uses %s ran").formatted(name);
          case InFunction function -> ran ? null : whyNot(function, missed);
        };
    return new LineCoverage(
        line.line(), line.text(), line.state(), line.program(), line.option(), note);
  }

  private static String whyNot(InFunction function, Set<String> missed) {
    if (missed.contains(function.name())) {
      return "no program entered " + function.name();
    }
    Statement head = function.head();
    return head == null
        ? "programs entered %s, but left it before this line".formatted(function.name())
        : "programs entered %s, but this line depends on line %d: %s"
            .formatted(function.name(), head.first(), text(head));
  }
}
