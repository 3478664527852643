package syzdiff.patchfocus.lines;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.prog.api.Internal;

/**
 * Finds the changed macros and types that only code outside this build uses. They leave no trace in
 * the binary, and would otherwise pass for a change with no effect.
 */
@Internal
public final class UnusedDefinitions {
  /** Each name is searched for in all the built source. A larger change is taken to be in use. */
  private static final int MAX_NAMES = 64;

  private static final Pattern TYPE = Pattern.compile("\\b(?:struct|union|enum)\\s++(\\w++)\\s*+$");
  private static final Pattern ENUM = Pattern.compile("\\benum\\b[\\w\\s]*+$");
  private static final Pattern FIRST_WORD = Pattern.compile("^[\\s}]*+(\\w++)");

  /** A definition in a file, by the names that it offers to other code. */
  private record Defined(String path, List<String> names) {}

  private final SeriesSides sides;
  private final BuildReasons reasons;
  private final BuiltSources sources;

  public UnusedDefinitions(KernelBinary binary, SeriesSides sides, Kconfig config) {
    this.sides = sides;
    reasons = new BuildReasons(sides.patched(), config);
    sources = new BuiltSources(binary.debugInfo(), sides.patched());
  }

  /** The same plans, with the lines of such definitions marked as not built. */
  public List<FilePlan> mark(List<FilePlan> files) {
    Map<Defined, Set<String>> unused = new HashMap<>();
    for (FilePlan file : files) {
      file.lines().keySet().stream()
          .flatMap(line -> changedAt(file, line).stream())
          .forEach(defined -> unused.computeIfAbsent(defined, this::withAliases));
    }
    if (unused.isEmpty() || unused.values().stream().mapToInt(Set::size).sum() > MAX_NAMES) {
      return files;
    }
    sources.search(
        sides.patchedLines().keySet(),
        (path, text) -> {
          unused.entrySet().removeIf(entry -> uses(path, text, entry.getKey(), entry.getValue()));
          return unused.isEmpty();
        });
    return files.stream().map(file -> mark(file, unused.keySet())).toList();
  }

  private FilePlan mark(FilePlan file, Set<Defined> unused) {
    SequencedMap<ChangedLine, LinePlan> lines = new LinkedHashMap<>(file.lines());
    lines.replaceAll((line, plan) ->
        changedAt(file, line)
            .filter(unused::contains)
            .<LinePlan>map(defined ->
                new LinePlan.NotBuilt(null, "no built code uses " + defined.names().getFirst()))
            .orElse(plan));
    return new FilePlan(file.path(), lines, file.functions(), file.indirect());
  }

  /** The macro or type that a line belongs to, if base has it too. A new one has no old users. */
  private Optional<Defined> changedAt(FilePlan plan, ChangedLine line) {
    if (!(plan.lines().get(line) instanceof LinePlan.Definition definition)) {
      return Optional.empty();
    }
    CFile file = sides.patched().file(plan.path());
    if (file.macroAt(line.line()).isPresent()) {
      return definition.macro()
          ? Optional.of(new Defined(plan.path(), namesAt(file, line.line())))
          : Optional.empty();
    }
    CFile old = sides.base().file(plan.path());
    return file.declarationAt(line.line())
        .filter(type -> !type.head().contains("=") && line.line() > type.first())
        .filter(type -> line.added() || line.line() < type.last())
        .map(type -> namesAt(file, line.line()))
        .filter(names -> !names.isEmpty() && !linesWith(old, names.getFirst()).isEmpty())
        .map(names -> new Defined(plan.path(), names));
  }

  /** The names under which other code uses the macro, type or inline function at a line. */
  private static List<String> namesAt(CFile file, int line) {
    Optional<String> single =
        file.macroAt(line).or(() -> file.functionAt(line).map(SourceFunction::name));
    if (single.isPresent()) {
      return List.of(single.get());
    }
    List<String> names = new ArrayList<>();
    file.declarationAt(line)
        .filter(type -> !type.head().contains("="))
        .ifPresent(type -> {
          TYPE.matcher(type.head()).results().forEach(tag -> names.add(tag.group(1)));
          int first = ENUM.matcher(type.head()).find() ? type.first() + 1 : type.last();
          for (int at = first; at <= type.last(); at++) {
            FIRST_WORD.matcher(file.code(at)).results().forEach(word -> names.add(word.group(1)));
          }
          names.removeIf(name -> name.startsWith("__packed") || name.startsWith("__a"));
        });
    return names;
  }

  /** Adds what a header builds on a definition. Empty if the file itself puts it to use. */
  private Set<String> withAliases(Defined defined) {
    CFile file = sides.patched().file(defined.path());
    Set<String> names = new LinkedHashSet<>(defined.names());
    Deque<String> pending = new ArrayDeque<>(names);
    while (!pending.isEmpty() && names.size() <= MAX_NAMES) {
      for (int line : builtLinesWith(defined.path(), pending.pop())) {
        boolean body = file.functionAt(line).isPresent() && file.macroAt(line).isEmpty();
        List<String> users = namesAt(file, line);
        if (users.isEmpty() || (body && defined.path().endsWith(".c"))) {
          // A prototype uses nothing; an #if, a variable or a function of a unit does.
          if (file.isDirective(line) || defined.path().endsWith(".c")) {
            return Set.of();
          }
        } else {
          users.stream().filter(names::add).forEach(pending::add);
        }
      }
    }
    return names;
  }

  private boolean uses(String path, String text, Defined defined, Set<String> names) {
    return names.isEmpty()
        || (!path.equals(defined.path())
            && names.stream()
                .anyMatch(name -> text.contains(name) && !builtLinesWith(path, name).isEmpty()));
  }

  private List<Integer> builtLinesWith(String path, String name) {
    return linesWith(sides.patched().file(path), name).stream()
        .filter(line -> reasons.ofLine(path, line).isEmpty())
        .toList();
  }

  private static List<Integer> linesWith(CFile file, String name) {
    Pattern word = Pattern.compile("\\b" + name + "\\b");
    return IntStream.rangeClosed(1, file.size())
        .filter(line -> file.code(line).contains(name) && word.matcher(file.code(line)).find())
        .boxed()
        .toList();
  }
}
