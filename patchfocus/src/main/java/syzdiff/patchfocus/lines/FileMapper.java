package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Span;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.flow.Lifetime;
import syzdiff.patchfocus.lines.LinePlan.NotBuilt;
import syzdiff.patchfocus.lines.LinePlan.NotCode;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.Condition;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.Statement;

/** Maps the changed lines of one C file that is part of the build. */
final class FileMapper {
  private static final NotCode ONLY_IN_MODULES = new NotCode("never runs when it is built in");
  private static final NotCode ON_UNLOAD = new NotCode("never runs, as the module stays loaded");
  private static final Condition IN_MODULE = new Condition("MODULE", true);
  private static final Pattern EXIT = Pattern.compile("\\b__exit\\b");

  private final KernelBinary binary;
  private final Evidence evidence;
  private final BuildReasons reasons;
  private final Differences differences;
  private final Function<Symbol, Lifetime> lifetimes;
  private final Predicate<String> isNewMacro;
  private final String path;
  private final CFile file;
  private final LineCode code;
  private final Map<SourceFunction, StatementMapper> mappers = new HashMap<>();
  private final Map<SourceFunction, Boolean> exits = new HashMap<>();
  private final Map<String, FilePlan.Function> functions = new LinkedHashMap<>();

  FileMapper(
      KernelBinary binary,
      Evidence evidence,
      BuildReasons reasons,
      Differences differences,
      Function<Symbol, Lifetime> lifetimes,
      Predicate<String> isNewMacro,
      String path,
      LineCode code) {
    this.lifetimes = lifetimes;
    this.isNewMacro = isNewMacro;
    this.binary = binary;
    this.evidence = evidence;
    this.reasons = reasons;
    this.differences = differences;
    this.path = path;
    file = reasons.tree().file(path);
    this.code = code;
  }

  FilePlan map(List<ChangedLine> changes) {
    SequencedMap<ChangedLine, LinePlan> lines = new LinkedHashMap<>();
    Set<Integer> taken = changes.stream().map(ChangedLine::line).collect(Collectors.toSet());
    for (ChangedLine given : changes) {
      ChangedLine change = pastBlanks(given, taken);
      lines.put(change, file.size() == 0 ? withoutSource(change.line()) : plan(change));
    }
    // A deleted macro or field leaves only blank neighbours behind.
    boolean indirect =
        lines.values().stream().anyMatch(LinePlan.Definition.class::isInstance)
            || changes.stream().anyMatch(c -> !c.added() && file.functionAt(c.line()).isEmpty());
    return new FilePlan(path, lines, new ArrayList<>(functions.values()), indirect);
  }

  /** What a deletion lets run is the next statement, though blank lines or a comment come first. */
  private ChangedLine pastBlanks(ChangedLine change, Set<Integer> taken) {
    int line = change.line();
    if (change.added() || !taken.contains(line - 1)) {
      return change;
    }
    while (file.functionAt(line).isPresent() && file.code(line).isBlank()) {
      if (taken.contains(++line)) {
        return change;
      }
    }
    return line == change.line()
        ? change
        : new ChangedLine(line, reasons.tree().lines(path).get(line - 1), false);
  }

  private LinePlan plan(ChangedLine change) {
    int line = change.line();
    Optional<SourceFunction> function = file.functionAt(line);
    boolean blank = file.code(line).isBlank();
    if (blank && change.added()) {
      return new NotCode(null);
    }
    if ((file.conditions(line).contains(IN_MODULE) && !binary.debugInfo().isInModule(path))
        || function.filter(this::isExit).isPresent()) {
      return neverRun();
    }
    Optional<NotBuilt> excluded = reasons.ofLine(path, line);
    if (excluded.isPresent() && code.of(line, line).isEmpty()) {
      return excluded.get();
    }
    if (function.isPresent() && file.macroAt(line).isEmpty()) {
      return inFunction(function.get(), line);
    }
    if (blank) {
      return new NotCode(null);
    }
    // A new macro runs where changed lines use it, and an include guard never does.
    boolean runs = change.added() && file.macroAt(line).filter(isNewMacro.negate()).isPresent();
    // A macro such as DEFINE_SHOW_ATTRIBUTE may expand to whole functions.
    return code.of(line, line).isEmpty() ? new LinePlan.Definition(runs) : withoutSource(line);
  }

  /** Such a function may be missing from the binary, or lie among the others. */
  private boolean isExit(SourceFunction function) {
    return exits.computeIfAbsent(
        function,
        key ->
            IntStream.rangeClosed(function.first(), function.open())
                    .anyMatch(line -> EXIT.matcher(file.code(line)).find())
                || IntStream.rangeClosed(1, file.size())
                    .mapToObj(file::code)
                    .filter(text -> text.contains(function.name() + "(") || text.contains("_exit("))
                    .filter(text -> text.contains(function.name()))
                    .skip(1)
                    .toList()
                    .equals(List.of("module_exit(" + function.name() + ");")));
  }

  private LinePlan inFunction(SourceFunction function, int line) {
    Map<Symbol, List<Span>> body = code.of(function.first(), function.last());
    if (body.isEmpty()) {
      return new NotBuilt(null, "no built code uses " + function.name());
    }
    FilePlan.Function owner = noteFunction(function.name(), body);
    StatementMapper mapper =
        mappers.computeIfAbsent(
            function, f -> new StatementMapper(binary, evidence, code, file.statements(f)));
    List<Statement> statements = mapper.statements();
    int index = 0;
    while (index < statements.size() && statements.get(index).last() < line) {
      index++;
    }
    if (index == statements.size()
        || statements.get(index).first() > line
        || statements.get(index).isPunctuation()
        || file.isDirective(line)) {
      return new NotCode(line <= function.open() ? "the signature of " + function.name() : null);
    }
    Map<Symbol, LongSet> found = mapper.of(index, line);
    if (found.isEmpty()) {
      Optional<NotBuilt> excluded = reasons.ofStatement(statements, index);
      return excluded.isPresent() ? excluded.get() : unplaced(statements.get(index), body.keySet());
    }
    LinePlan plan = judge(found);
    if (plan instanceof LinePlan.Watched watched) {
      owner.points().addAll(watched.evidence());
    }
    return plan;
  }

  /** A jump or an assignment has an effect even when it is folded into the code of other lines. */
  private LinePlan unplaced(Statement statement, Set<Symbol> hosts) {
    LongSet points = new LongOpenHashSet();
    for (Symbol host : hosts) {
      if ((statement.isJump() || statement.isAssignment()) && isRuntime(host)) {
        for (int block : differences.blocksOf(host)) {
          points.addAll(evidence.ofBlock(binary.flow(host), block));
        }
      }
    }
    return points.isEmpty()
        ? new NotCode("compiles to no instructions")
        : new LinePlan.Watched(points, false);
  }

  private LinePlan withoutSource(int line) {
    Map<Symbol, List<Span>> spans = code.of(line, line);
    Map<Symbol, LongSet> found =
        new StatementMapper(binary, evidence, code, List.of()).ofSpans(spans);
    if (found.isEmpty()) {
      return new LinePlan.Definition(false);
    }
    LinePlan plan = judge(found);
    if (plan instanceof LinePlan.Watched watched) {
      String name = found.size() == 1 ? found.keySet().iterator().next().sourceName() : path;
      noteFunction(name, spans).points().addAll(watched.evidence());
    }
    return plan;
  }

  private LinePlan judge(Map<Symbol, LongSet> found) {
    boolean changed = found.keySet().stream().anyMatch(differences::mayInclude);
    LongSet points = new LongOpenHashSet(2);
    found.forEach((host, own) -> points.addAll(isRuntime(host) ? own : LongSet.of()));
    if (!changed) {
      return new LinePlan.Unchanged(points);
    }
    if (!points.isEmpty()) {
      return new LinePlan.Watched(points, true);
    }
    if (found.keySet().stream().noneMatch(this::isRuntime)) {
      return found.keySet().stream().anyMatch(host -> lifetimes.apply(host) == Lifetime.BOOT)
          ? new LinePlan.Boot()
          : neverRun();
    }
    return new LinePlan.NotInstrumented(
        binary.hasKcov() ? "compiled without KCOV" : "the kernel lacks CONFIG_KCOV");
  }

  private NotCode neverRun() {
    return binary.debugInfo().isInModule(path) ? ON_UNLOAD : ONLY_IN_MODULES;
  }

  /** Looking at the callers needs the call graph, which unchanged code is not worth. */
  private boolean isRuntime(Symbol host) {
    return differences.mayInclude(host)
        ? lifetimes.apply(host) == Lifetime.RUNTIME
        : !binary.isBootOnly(host.address());
  }

  /** Records the function as changed, unless all of its code is the same as in base. */
  private FilePlan.Function noteFunction(String name, Map<Symbol, List<Span>> body) {
    FilePlan.Function known = functions.get(name);
    if (known != null) {
      return known;
    }
    LongSet points = new LongOpenHashSet();
    body.forEach((host, spans) -> {
      if (isRuntime(host)) {
        spans.forEach(span -> points.addAll(binary.pointsIn(span.start(), span.end())));
      }
    });
    FilePlan.Function function = new FilePlan.Function(name, Set.copyOf(body.keySet()), points);
    if (body.keySet().stream()
        .anyMatch(host -> differences.mayInclude(host) && lifetimes.apply(host) != Lifetime.EXIT)) {
      functions.put(name, function);
    }
    return function;
  }
}
