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
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Span;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.lines.LinePlan.NotBuilt;
import syzdiff.patchfocus.lines.LinePlan.NotCode;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.Statement;

/** Maps the changed lines of one C file that is part of the build. */
final class FileMapper {
  private final KernelBinary binary;
  private final Evidence evidence;
  private final BuildReasons reasons;
  private final Differences differences;
  private final String path;
  private final CFile file;
  private final LineCode code;
  private final Map<SourceFunction, StatementMapper> mappers = new HashMap<>();
  private final Map<String, FilePlan.Function> functions = new LinkedHashMap<>();

  FileMapper(
      KernelBinary binary,
      Evidence evidence,
      BuildReasons reasons,
      Differences differences,
      String path,
      List<Span> spans) {
    this.binary = binary;
    this.evidence = evidence;
    this.reasons = reasons;
    this.differences = differences;
    this.path = path;
    file = reasons.tree().file(path);
    code = new LineCode(binary, spans);
  }

  FilePlan map(List<ChangedLine> changes) {
    SequencedMap<ChangedLine, LinePlan> lines = new LinkedHashMap<>();
    for (ChangedLine change : changes) {
      lines.put(change, file.size() == 0 ? withoutSource(change.line()) : plan(change));
    }
    // A deleted macro or field leaves only blank neighbours behind.
    boolean indirect =
        lines.values().stream().anyMatch(LinePlan.Definition.class::isInstance)
            || changes.stream().anyMatch(c -> !c.added() && file.functionAt(c.line()).isEmpty());
    return new FilePlan(path, lines, new ArrayList<>(functions.values()), indirect);
  }

  private LinePlan plan(ChangedLine change) {
    int line = change.line();
    Optional<SourceFunction> function = file.functionAt(line);
    boolean blank = file.code(line).isBlank();
    if (blank && change.added()) {
      return new NotCode(null);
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
    // A macro such as DEFINE_SHOW_ATTRIBUTE may expand to whole functions.
    return code.of(line, line).isEmpty()
        ? new LinePlan.Definition(change.added() && file.macroAt(line).isPresent())
        : withoutSource(line);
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
      if ((statement.isJump() || statement.isAssignment()) && !binary.isBootOnly(host.address())) {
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
    LongSet points = new LongOpenHashSet(2);
    found.forEach(
        (host, own) -> points.addAll(binary.isBootOnly(host.address()) ? LongSet.of() : own));
    if (found.keySet().stream().noneMatch(differences::mayInclude)) {
      return new LinePlan.Unchanged(points);
    }
    if (!points.isEmpty()) {
      return new LinePlan.Watched(points, true);
    }
    if (found.keySet().stream().allMatch(host -> binary.isBootOnly(host.address()))) {
      return new LinePlan.NotInstrumented("runs only at boot");
    }
    return new LinePlan.NotInstrumented(
        binary.hasKcov() ? "compiled without KCOV" : "the kernel lacks CONFIG_KCOV");
  }

  /** Records the function as changed, unless all of its code is the same as in base. */
  private FilePlan.Function noteFunction(String name, Map<Symbol, List<Span>> body) {
    FilePlan.Function known = functions.get(name);
    if (known != null) {
      return known;
    }
    LongSet points = new LongOpenHashSet();
    body.forEach((host, spans) -> {
      if (!binary.isBootOnly(host.address())) {
        spans.forEach(span -> points.addAll(binary.pointsIn(span.start(), span.end())));
      }
    });
    FilePlan.Function function = new FilePlan.Function(name, Set.copyOf(body.keySet()), points);
    if (body.keySet().stream().anyMatch(differences::mayInclude)) {
      functions.put(name, function);
    }
    return function;
  }
}
