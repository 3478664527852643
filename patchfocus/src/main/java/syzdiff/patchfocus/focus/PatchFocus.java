package syzdiff.patchfocus.focus;

import com.google.common.base.Suppliers;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.focus.MappedSeries.Build;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;
import syzdiff.prog.concurrent.Prefetch;

/**
 * A patch, mapped to the patched kernel. Thread-safe.
 *
 * <p>Some targets are inferred points, which stand for branches that KCOV does not report. So the
 * guest must watch {@link #watchPoints}, and each call's hits must pass {@link #withInferred}.
 */
public final class PatchFocus {
  private static final String SAME_CODE = "the changed lines compile to the same instructions";

  private final KernelBinary binary;
  private final SourceTree tree;
  private final @Nullable Series series;
  private final @Nullable BinaryDiff diff;
  private final boolean sameCode;
  private final List<String> disagreements;
  private final RemovedCode removed;
  private final List<String> notices = new ArrayList<>();
  private final Set<SourceLine> touched = new HashSet<>();
  private final CoverageSheet sheet;
  private final LineNotes notes;
  private final Aimer aimer;
  private final List<FocusArea> fileWeights;
  private final Aim aim;
  private final Supplier<Map<Symbol, Integer>> callers;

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
    this.tree = tree;
    Build old = base == null ? null : new Build(base, KernelBinary.open(base.vmlinux()));
    // It takes as long as all the rest.
    Supplier<CallGraph> graph = Prefetch.start("call graph", () -> new CallGraph(kernel, tree));
    Evidence evidence = new Evidence();
    MappedSeries mapped =
        series == null
            ? null
            : new MappedSeries(series, tree, new Build(patched, kernel), old, evidence, graph);
    if (mapped != null) {
      diff = mapped.diff();
    } else {
      diff = old == null ? null : BinaryDiff.between(kernel, old.binary());
    }
    disagreements = mapped == null ? List.of() : mapped.disagreements();
    removed = mapped == null ? RemovedCode.NONE : mapped.removedCode();
    sameCode =
        diff != null
            && (diff.isEmpty()
                || (mapped != null && mapped.changesNoCode() && disagreements.isEmpty()));

    List<FilePlan> files = mapped == null ? List.of() : mapped.files();
    for (FilePlan file : files) {
      file.lines().keySet().forEach(line -> touched.add(new SourceLine(file.path(), line.line())));
    }
    Goals goals = new Goals(kernel, evidence, graph, files, diff);
    sheet = new CoverageSheet(files, goals);
    notes = new LineNotes(tree, files);
    LongSet readers = mapped == null || sameCode ? new LongOpenHashSet() : mapped.readers();
    readers.removeAll(goals.targets());
    NamedValues values = new NamedValues(kernel.debugInfo(), tree);
    List<Long> limits = mapped == null ? List.of() : mapped.limits(values);
    aimer =
        new Aimer(
            kernel,
            graph,
            new Inferences(evidence.inferences(), union(sheet.points(), readers)),
            Vocabulary.ofPatch(series, limits, kernel, tree, values),
            readers);

    callers = Suppliers.memoize(() -> Collections.unmodifiableMap(aimer.callers(changedPoints())));

    Set<String> paths = files.stream().map(FilePlan::path).collect(Collectors.toSet());
    Set<String> includers = Includers.of(paths, kernel.debugInfo().units(), tree);
    fileWeights = List.copyOf(new Areas(kernel).ofFiles(paths, includers, userAreas));
    List<FocusArea> code = Areas.ofCode(goals.targets(), aimer.neighbourhood(goals.targets()));
    aim =
        aimer.aim(
            union(goals.targets(), readers),
            Stream.concat(code.stream(), fileWeights.stream()).toList());
  }

  private static LongSet union(LongSet some, LongSet others) {
    LongSet all = new LongOpenHashSet(some);
    all.addAll(others);
    return all;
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

  /** Its targets are the {@link #changedPoints}, and the readers of what the patch writes. */
  public Aim aim() {
    return aim;
  }

  /** The targets that are code of the patch. A program has run the patch only if it hits one. */
  @Internal
  public LongSet changedPoints() {
    return LongSets.unmodifiable(sheet.goals().targets());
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
    return SourceRenames.of(series, diff);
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

  /** The coverage of a run, with a note on each line that it did not reach that says why. */
  @Internal
  public PatchCoverage explained(PatchCoverage coverage) {
    return notes.addTo(coverage);
  }

  /**
   * One sentence for each way in which the two binaries do not agree with the patch, saying what to
   * do. A patch with any is never clean.
   */
  @Internal
  public List<String> disagreements() {
    return disagreements;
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
    return callers.get();
  }

  /**
   * Says how near the programs came to the targets that none has reached: the last condition or
   * call on the way that ran, as in "pipe_fcntl at fs/pipe.c:1408: if (!pipe)". Empty if all were
   * reached, or nothing on the way ran. {@code wasHit} must know all the {@link #watchPoints}.
   */
  @Internal
  public Optional<String> furthestPoint(LongPredicate wasHit) {
    LongSet missing = sheet.missing(wasHit);
    return missing.isEmpty()
        ? Optional.empty()
        : new FurthestPoint(binary, tree).describe(aimer.distances(missing), wasHit);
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
