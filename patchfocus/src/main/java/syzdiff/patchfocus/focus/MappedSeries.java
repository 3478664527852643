package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.compare.BuildComparison;
import syzdiff.patchfocus.compare.LineEdits;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.EditedFunction;
import syzdiff.patchfocus.guards.Guard;
import syzdiff.patchfocus.guards.GuardChanges;
import syzdiff.patchfocus.guards.TableLimits;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LineMapper;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.lines.UnusedDefinitions;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;

/** A series, held against the patched binary and, if there is one, that of base. */
final class MappedSeries {
  private static final String BLIND_BASE =
      "base has no debug information, so the code that the patch removes cannot be found in it."
          + " Build it with the patched kernel's config";

  /** Each limit gives three constants, and those of the way there need room too. */
  private static final int MAX_LIMITS = 16;

  /** One kernel's files, and its binary. */
  record Build(KernelFiles files, KernelBinary binary) {}

  private final SeriesSides sides;
  private final KernelBinary binary;
  private final Evidence evidence;
  private final Kconfig config;
  private final @Nullable BinaryDiff diff;
  private final LineMapper mapper;
  private final List<FilePlan> files;
  private final List<EditedFunction> before;
  private final List<EditedFunction> after;
  private final List<ChangedCheck> checks = new ArrayList<>();
  private final List<String> disagreements = new ArrayList<>();
  private final @Nullable RemovedCodeMapper baseMapper;

  MappedSeries(
      Series series,
      SourceTree tree,
      Build patched,
      @Nullable Build base,
      Evidence evidence,
      Supplier<CallGraph> graph) {
    SeriesSides sides = new SeriesSides(series, tree);
    this.sides = sides;
    this.evidence = evidence;
    binary = patched.binary();
    binary.requireDebugInfo();
    config = Kconfig.read(patched.files().obj().resolve(".config"));
    BuildComparison comparison =
        base == null ? null : BuildComparison.of(binary, base.binary(), lineEdits(sides));
    diff = comparison == null ? null : comparison.patched();
    MissingChanges missing =
        base != null && diff != null && diff.isEmpty()
            ? new MissingChanges(sides, patched, base)
            : null;
    mapper =
        new LineMapper(
            binary,
            tree,
            config,
            evidence,
            missing == null || missing.doubt().isEmpty() ? diff : null,
            host -> graph.get().lifetime(host),
            (path, macro) -> !sides.base().file(path).definesMacro(macro));
    List<FilePlan> plans = mapper.map(sides.patchedLines(), sides.edited());
    if (diff == null || isExplainedByLines(diff, plans)) {
      plans = new UnusedDefinitions(binary, sides, config).mark(plans);
    }
    if (diff != null && !diff.isEmpty()) {
      LineMapper uses =
          new LineMapper(
              binary,
              tree,
              config,
              evidence,
              diff,
              host -> graph.get().lifetime(host),
              (path, macro) -> false);
      plans = new MacroUses(binary, tree, evidence, diff, uses).watch(plans);
    }
    files = plans;

    before = EditedFunction.of(sides.baseLines(), sides.base());
    after = EditedFunction.of(sides.patchedLines(), tree);
    checks.addAll(GuardChanges.between(before, after, SourceRenames.of(series, diff)));
    checks.addAll(TableLimits.lost(sides.baseLines(), sides.base(), sides.patchedLines(), tree));

    RemovedCodeMapper removed = null;
    if (missing != null) {
      missing.find(files).ifPresent(disagreements::add);
    } else if (base != null && comparison != null) {
      new UnexplainedChanges(sides, binary, base.binary(), comparison)
          .find(config)
          .ifPresent(disagreements::add);
      new StaleModules(sides, patched).find(comparison.patched()).ifPresent(disagreements::add);
      if (base.binary().debugInfo().units().isEmpty()) {
        disagreements.add(BLIND_BASE);
      } else {
        removed = new RemovedCodeMapper(sides, base.binary(), config, comparison.base());
      }
    }
    baseMapper = removed;
  }

  /** Null if there is no base. */
  @Nullable BinaryDiff diff() {
    return diff;
  }

  List<FilePlan> files() {
    return files;
  }

  List<String> disagreements() {
    return List.copyOf(disagreements);
  }

  /** Whether the series changes only documents, comments and the like. */
  boolean changesNoCode() {
    return sides.edited().isEmpty();
  }

  RemovedCode removedCode() {
    return baseMapper == null ? RemovedCode.NONE : baseMapper.map(checks);
  }

  /** The numbers that the removed, changed and added conditions compare with, in that order. */
  List<Long> limits(NamedValues values) {
    Set<Long> limits = new LinkedHashSet<>();
    for (ChangedCheck check : checks) {
      if (check instanceof ChangedCheck.Branching branching) {
        for (ChangedCheck.Way way : branching.ways()) {
          List<Long> numbers = Vocabulary.numbersIn(check.path(), way.operand(), values);
          limits.addAll(numbers.isEmpty() ? List.of(0L) : numbers);
        }
        if (baseMapper != null) {
          limits.addAll(baseMapper.constants(check.path(), branching.guard()));
        }
      } else if (check instanceof ChangedCheck.Branchless) {
        // A table's limit is a variable, whose definition goes with it.
        sides.baseLines().getOrDefault(check.path(), List.of()).stream()
            .filter(ChangedLine::added)
            .map(line -> sides.base().file(check.path()).code(line.line()))
            .forEach(code -> limits.addAll(Vocabulary.numbersIn(check.path(), code, values)));
      }
    }
    for (EditedFunction function : after) {
      for (Guard guard : limits.size() < MAX_LIMITS ? function.editedGuards() : List.<Guard>of()) {
        limits.addAll(Vocabulary.numbersIn(function.path(), guard.condition(), values));
        limits.addAll(mapper.guards(function.path()).constants(guard));
      }
    }
    return limits.stream().limit(MAX_LIMITS).toList();
  }

  /** The points of the code that reads what the series writes or no longer bounds. */
  LongSet readers() {
    Map<String, List<ChangedLine>> lines = new LinkedHashMap<>();
    new FieldReaders(binary, sides)
        .find(Stream.concat(before.stream(), after.stream()).toList(), checks)
        .forEach((path, numbers) ->
            lines.put(path, numbers.stream().mapToObj(n -> new ChangedLine(n, "", true)).toList()));
    LongSet points = new LongOpenHashSet();
    new LineMapper(binary, sides.patched(), config, evidence, null)
        .map(lines, lines.keySet()).stream()
            .flatMap(file -> file.lines().values().stream())
            .forEach(plan -> {
              if (plan instanceof LinePlan.Watched watched) {
                points.addAll(watched.evidence());
              }
            });
    return points;
  }

  private static LineEdits lineEdits(SeriesSides sides) {
    Set<SourceLine> edited = new HashSet<>();
    for (String path : sides.edited()) {
      sides.patchedLines().getOrDefault(path, List.of()).stream()
          .filter(ChangedLine::added)
          .forEach(line -> edited.add(new SourceLine(path, line.line())));
    }
    return new LineEdits(
        edited::contains, sides.edited().isEmpty() ? sides.lineShifts() : IntSet.of());
  }

  /** Whether every function that differs holds a changed line, so that no macro is at work. */
  private static boolean isExplainedByLines(BinaryDiff diff, List<FilePlan> files) {
    return diff.variables().isEmpty()
        && files.stream()
            .flatMap(file -> file.functions().stream())
            .flatMap(function -> function.hosts().stream())
            .collect(Collectors.toSet())
            .containsAll(diff.functions().keySet());
  }
}
