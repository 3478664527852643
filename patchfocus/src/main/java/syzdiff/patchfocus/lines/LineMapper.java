package syzdiff.patchfocus.lines;

import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.dwarf.Span;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.flow.Lifetime;
import syzdiff.patchfocus.lines.LinePlan.NotBuilt;
import syzdiff.patchfocus.lines.LinePlan.NotCode;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/** Sorts the files of a series by what they are to the build, and maps those that are compiled. */
public final class LineMapper {
  private final KernelBinary binary;
  private final Evidence evidence;
  private final BuildReasons reasons;
  private final Differences differences;
  private final Set<String> units;
  private final Function<Symbol, Lifetime> lifetimes;
  private final BiPredicate<String, String> isNewMacro;
  private final Map<String, LineCode> code = new HashMap<>();

  /** Without a {@code diff}, any function may differ from base. */
  public LineMapper(
      KernelBinary binary,
      SourceTree tree,
      Kconfig config,
      Evidence evidence,
      @Nullable BinaryDiff diff) {
    this(binary, tree, config, evidence, diff, host -> Lifetime.of(binary, host), (p, m) -> false);
  }

  /** {@code isNewMacro} is given a path and the name of a macro. */
  @Internal
  public LineMapper(
      KernelBinary binary,
      SourceTree tree,
      Kconfig config,
      Evidence evidence,
      @Nullable BinaryDiff diff,
      Function<Symbol, Lifetime> lifetimes,
      BiPredicate<String, String> isNewMacro) {
    this.lifetimes = lifetimes;
    this.isNewMacro = isNewMacro;
    this.binary = binary;
    this.evidence = evidence;
    differences = new Differences(diff);
    reasons = new BuildReasons(tree, config);
    units = binary.debugInfo().units().stream().map(Unit::path).collect(Collectors.toSet());
  }

  public List<FilePlan> map(Series series) {
    return map(series.changedLines(), new SeriesSides(series, reasons.tree()).edited());
  }

  /** Of {@code files}, only those that are also {@code edited} can have changed code. */
  @Internal
  public List<FilePlan> map(Map<String, List<ChangedLine>> files, Set<String> edited) {
    Map<String, IntPredicate> wanted = new HashMap<>();
    files.forEach((path, lines) -> {
      if (FileKind.of(path) == FileKind.SOURCE && edited.contains(path)) {
        wanted.put(path, withTheirFunctions(path, lines)::get);
      }
    });
    Map<String, List<Span>> spans = binary.debugInfo().spans(wanted);
    return files.entrySet().stream()
        .map(file -> {
          String path = file.getKey();
          if (wanted.containsKey(path)) {
            return mapSource(path, file.getValue(), Optional.ofNullable(spans.get(path)));
          }
          return uniform(path, file.getValue(), line -> new NotCode(null), edited.contains(path));
        })
        .toList();
  }

  /** For the conditions in the changed functions of a file that has been mapped. */
  @Internal
  public GuardMapper guards(String path) {
    return new GuardMapper(
        binary, evidence, differences, code.getOrDefault(path, new LineCode(binary, List.of())));
  }

  private BitSet withTheirFunctions(String path, List<ChangedLine> lines) {
    CFile file = reasons.tree().file(path);
    BitSet wanted = new BitSet();
    for (ChangedLine line : lines) {
      wanted.set(line.line());
      file.functionAt(line.line()).ifPresent(f -> wanted.set(f.first(), f.last() + 1));
    }
    return wanted;
  }

  private FilePlan mapSource(String path, List<ChangedLine> lines, Optional<List<Span>> spans) {
    boolean present = spans.isPresent() || units.contains(path);
    Optional<NotBuilt> absent = present ? Optional.empty() : reasons.ofFile(path);
    // A header that has only macros and types leaves no trace in the line tables.
    if (!present && (absent.isPresent() || !path.endsWith(".h"))) {
      return ofCode(path, lines, absent.orElse(new NotBuilt(null, "not linked into vmlinux")));
    }
    if (path.endsWith(".S")) {
      return ofCode(path, lines, new LinePlan.NotInstrumented("assembly"));
    }
    LineCode own = new LineCode(binary, spans.orElse(List.of()));
    code.put(path, own);
    return new FileMapper(
            binary,
            evidence,
            reasons,
            differences,
            lifetimes,
            macro -> isNewMacro.test(path, macro),
            path,
            own)
        .map(lines);
  }

  private FilePlan ofCode(String path, List<ChangedLine> lines, LinePlan plan) {
    CFile file = reasons.tree().file(path);
    return uniform(
        path,
        lines,
        line ->
            line.added() && (file.size() == 0 ? line.text() : file.code(line.line())).isBlank()
                ? new NotCode(null)
                : plan,
        !(plan instanceof NotBuilt));
  }

  private static FilePlan uniform(
      String path,
      List<ChangedLine> lines,
      Function<ChangedLine, LinePlan> plan,
      boolean indirect) {
    SequencedMap<ChangedLine, LinePlan> plans = new LinkedHashMap<>();
    lines.forEach(line -> plans.put(line, plan.apply(line)));
    return new FilePlan(path, plans, List.of(), indirect);
  }
}
