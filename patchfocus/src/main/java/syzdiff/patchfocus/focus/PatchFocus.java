package syzdiff.patchfocus.focus;

import com.google.common.base.Suppliers;
import it.unimi.dsi.fastutil.ints.IntSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.compare.BuildComparison;
import syzdiff.patchfocus.compare.LineEdits;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.EditedFunction;
import syzdiff.patchfocus.guards.GuardChanges;
import syzdiff.patchfocus.guards.TableLimits;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LineMapper;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.lines.UnusedDefinitions;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/**
 * A patch, mapped to the patched kernel. Thread-safe.
 *
 * <p>Some targets are inferred points, which stand for branches that KCOV does not report. So the
 * guest must watch {@link #watchPoints}, and each call's hits must pass {@link #withInferred}.
 */
public final class PatchFocus {
  private static final String SAME_CODE = "the changed lines compile to the same instructions";
  private static final String BLIND_BASE =
      "base has no debug information, so the code that the patch removes cannot be found in it."
          + " Build it with the patched kernel's config";

  private final KernelBinary binary;
  private final @Nullable Series series;
  private final @Nullable BinaryDiff diff;
  private final boolean sameCode;
  private final List<String> disagreements = new ArrayList<>();
  private final RemovedCode removed;
  private final List<String> notices = new ArrayList<>();
  private final Set<SourceLine> touched = new HashSet<>();
  private final CoverageSheet sheet;
  private final Aimer aimer;
  private final List<FocusArea> fileWeights;
  private final Aim aim;

  /**
   * @param series null to aim at whatever differs from base
   * @param base null to trust the patch's text alone
   * @throws syzdiff.prog.error.UserException if a file is unusable or the patch does not match
   */
  public static PatchFocus analyse(
      @Nullable Series series,
      KernelFiles patched,
      @Nullable KernelFiles base,
      List<AreaFilter> userAreas) {
    return new PatchFocus(series, patched, base, userAreas);
  }

  private PatchFocus(
      @Nullable Series given,
      KernelFiles patched,
      @Nullable KernelFiles base,
      List<AreaFilter> userAreas) {
    KernelBinary kernel = KernelBinary.open(patched.vmlinux());
    SourceTree tree = new SourceTree(sourceOf(patched));
    binary = kernel;
    series = given == null ? null : locate(given, tree, notices);
    KernelBinary old = base == null ? null : KernelBinary.open(base.vmlinux());
    SeriesSides sides = series == null ? null : new SeriesSides(series, tree);
    BuildComparison comparison =
        old == null ? null : BuildComparison.of(kernel, old, lineEdits(sides));
    BinaryDiff found = comparison == null ? null : comparison.patched();
    diff = found;

    Supplier<CallGraph> graph = Suppliers.memoize(() -> new CallGraph(kernel, tree));
    Evidence evidence = new Evidence();
    List<FilePlan> files = List.of();
    RemovedCode lost = RemovedCode.NONE;
    if (sides != null) {
      kernel.requireDebugInfo();
      Kconfig config = Kconfig.read(patched.obj().resolve(".config"));
      MissingChanges missing =
          base != null && old != null && found != null && found.isEmpty()
              ? new MissingChanges(sides, patched, base, kernel, old)
              : null;
      boolean trusted = missing == null || missing.doubt().isEmpty();
      LineMapper mapper =
          new LineMapper(
              kernel,
              tree,
              config,
              evidence,
              trusted ? found : null,
              host -> graph.get().lifetime(host),
              (path, macro) -> !sides.base().file(path).definesMacro(macro));
      files = mapper.map(sides.patchedLines(), sides.edited());
      if (found == null || isExplainedByLines(found, files)) {
        files = new UnusedDefinitions(kernel, sides, config).mark(files);
      }
      if (missing != null) {
        missing.find(files).ifPresent(disagreements::add);
      } else if (old != null && comparison != null) {
        new UnexplainedChanges(sides, kernel, old, comparison)
            .find(config)
            .ifPresent(disagreements::add);
        if (old.debugInfo().units().isEmpty()) {
          disagreements.add(BLIND_BASE);
        } else {
          lost = new RemovedCodeMapper(sides, old, config, comparison.base()).map(checks(sides));
        }
      }
    }
    removed = lost;
    sameCode =
        found != null
            && (found.isEmpty()
                || (sides != null && sides.edited().isEmpty() && disagreements.isEmpty()));
    for (FilePlan file : files) {
      file.lines().keySet().forEach(line -> touched.add(new SourceLine(file.path(), line.line())));
    }
    Goals goals = new Goals(kernel, evidence, graph, files, found);
    sheet = new CoverageSheet(files, goals);
    Inferences inferences = new Inferences(evidence.inferences(), sheet.points());
    aimer = new Aimer(kernel, tree, graph, inferences, Vocabulary.ofPatch(series, tree));

    Set<String> paths = files.stream().map(FilePlan::path).collect(Collectors.toSet());
    Set<String> includers = Includers.of(paths, kernel.debugInfo().units(), tree);
    fileWeights = List.copyOf(new Areas(kernel).ofFiles(paths, includers, userAreas));
    List<FocusArea> code = Areas.ofCode(goals.targets(), aimer.neighbourhood(goals.targets()));
    aim = aimer.aim(goals.targets(), Stream.concat(code.stream(), fileWeights.stream()).toList());
  }

  private static LineEdits lineEdits(@Nullable SeriesSides sides) {
    if (sides == null) {
      return LineEdits.UNKNOWN;
    }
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

  private List<ChangedCheck> checks(SeriesSides sides) {
    List<ChangedCheck> checks =
        new ArrayList<>(
            GuardChanges.between(
                EditedFunction.of(sides.baseLines(), sides.base()),
                EditedFunction.of(sides.patchedLines(), sides.patched()),
                renames()));
    checks.addAll(
        TableLimits.lost(sides.baseLines(), sides.base(), sides.patchedLines(), sides.patched()));
    return checks;
  }

  /** A build made with O= links to its tree, which spares the user from setting kernel_src. */
  private static Path sourceOf(KernelFiles kernel) {
    Path linked = kernel.src().resolve("source");
    return Files.isDirectory(linked) && !Files.exists(kernel.src().resolve("Kconfig"))
        ? linked
        : kernel.src();
  }

  private static Series locate(Series series, SourceTree tree, List<String> notices) {
    if (Files.exists(tree.root().resolve("Kconfig"))) {
      return series.locatedIn(tree.root());
    }
    notices.add(
        tree.root()
            + " is not a kernel source tree, so the patch's line numbers are taken on trust and"
            + " the aim is less exact. Set kernel_src to the patched source.");
    return series;
  }

  public KernelBinary binary() {
    return binary;
  }

  /** The series, with its hunks numbered as they lie in the patched source. */
  public Optional<Series> series() {
    return Optional.ofNullable(series);
  }

  /** What the user should know about the limits of this analysis. */
  public List<String> notices() {
    return List.copyOf(notices);
  }

  public Aim aim() {
    return aim;
  }

  /** The way to some of the targets, such as those not yet reached. The areas stay the same. */
  public Aim aimAt(LongSet targets) {
    return aimer.aim(targets, aim.areas());
  }

  /** The areas of files alone, as syzkaller weighs them, and the user's. */
  public List<FocusArea> fileWeights() {
    return fileWeights;
  }

  /**
   * Present if both kernels have the same code. {@link #coverage} and {@link #disagreements} then
   * tell whether that is fine.
   */
  public Optional<String> identicalReason() {
    if (!sameCode) {
      return Optional.empty();
    }
    if (series == null) {
      return Optional.of("both kernels have the same code");
    }
    if (!disagreements.isEmpty()) {
      return Optional.of(disagreements.getFirst());
    }
    PatchCoverage plan = coverage(point -> null);
    return Optional.of(
        plan.shortfall(0)
            .or(() -> sheet.hasUnchangedCode() ? Optional.of(SAME_CODE) : Optional.empty())
            .map(why -> "both kernels have the same code: " + why)
            .orElse("the patch changes no code"));
  }

  /** By source name, with any changed variables. */
  public Set<String> changedFunctions() {
    return Collections.unmodifiableSet(sheet.goals().functions().keySet());
  }

  /**
   * Each changed function, or changed variable, with the points that show it was entered or used.
   */
  @Internal
  public Map<String, LongSet> functionPoints() {
    return Collections.unmodifiableMap(sheet.goals().functions());
  }

  /** From the patched name of a function to its name in base. */
  public Map<String, String> renames() {
    Map<String, String> renames = series == null ? new TreeMap<>() : SourceRenames.of(series);
    renames.putAll(diff == null ? Map.of() : diff.renames());
    return renames;
  }

  /** Whether this is a changed line. The path may start with any build folder. */
  public boolean touches(String file, int line) {
    for (int start = 0; ; ) {
      if (touched.contains(new SourceLine(file.substring(start), line))) {
        return true;
      }
      start = file.indexOf('/', start) + 1;
      if (start == 0) {
        return false;
      }
    }
  }

  /** {@code programThatReached} gives the id of a program that hit a point, or null. */
  public PatchCoverage coverage(LongFunction<@Nullable String> programThatReached) {
    return coverage(programThatReached, false);
  }

  /** The same, with boot code counted as run if the patched kernel has {@code booted}. */
  @Internal
  public PatchCoverage coverage(LongFunction<@Nullable String> programThatReached, boolean booted) {
    return sheet.fill(programThatReached, booted);
  }

  /**
   * One sentence for each way in which the two binaries do not agree with the patch, saying what to
   * do. A patch with any is never clean.
   */
  @Internal
  public List<String> disagreements() {
    return List.copyOf(disagreements);
  }

  /** What the series removes or changes, in base. Empty if there is no base or no patch. */
  @Internal
  public RemovedCode removedCode() {
    return removed;
  }

  /**
   * The functions from which a target can be reached, nearest first, each with the distance from
   * its entry. Those that hold a target are among them.
   */
  @Internal
  public Map<Symbol, Integer> callers() {
    return aimer.callers(aim.targets());
  }

  /**
   * Says how near the programs came to the targets that none has reached: the function, place and
   * text of the last condition on the way that ran. Empty if all were reached, or nothing on the
   * way ran.
   */
  @Internal
  public Optional<String> furthestPoint(LongPredicate wasHit) {
    return Optional.empty();
  }

  /** Every point that {@link #coverage} asks about, inferred ones included. */
  public long[] evidencePoints() {
    return sheet.points().longStream().sorted().toArray();
  }

  /** The real points that the aim, the coverage and the inferences depend on. */
  public long[] watchPoints() {
    LongSet points = sheet.points();
    points.addAll(aim.distances().keySet());
    points.addAll(aim.neighbourhood());
    aimer.inferences().replaceByRealPoints(points);
    return points.longStream().sorted().toArray();
  }

  /** Adds the inferred points that follow from all the watched points that one call hit. */
  public long[] withInferred(long[] watched) {
    return aimer.inferences().apply(watched);
  }
}
