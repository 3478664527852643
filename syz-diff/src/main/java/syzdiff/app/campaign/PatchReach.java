package syzdiff.app.campaign;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Longs;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.CoverageSummary;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.binary.Symbols;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.program.Program;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.lab.CallReach;

/** What ran of the patch on the patched kernel, by which programs and how often. */
final class PatchReach {
  /** Stands for a program, in the lines that only a test has run. */
  private static final String TESTS = "tests";

  private final PatchFocus focus;

  private final LongSet targets;
  private final LongSet ownPoints = new LongOpenHashSet();
  private final DoubleSupplier clock;

  private final Witnesses witnesses;
  private final LongSet everHit = LongSets.synchronize(new LongOpenHashSet());
  private final LongSet hitByTests = LongSets.synchronize(new LongOpenHashSet());
  private final Multiset<String> entries = ConcurrentHashMultiset.create();

  private volatile @Nullable Double firstReachSeconds;

  /** What a run had to do with the patch. */
  enum Contact {
    NONE,
    /** It entered a changed function, but ran no changed line. */
    ENTERED,
    REACHED,
    NEWLY_REACHED;

    boolean reached() {
      return this == REACHED || this == NEWLY_REACHED;
    }
  }

  PatchReach(PatchFocus focus, DoubleSupplier clock) {
    this.focus = focus;
    LongSet evidence = new LongOpenHashSet(focus.evidencePoints());
    this.targets = focus.changedPoints();
    evidence.addAll(targets);
    ownPoints.addAll(targets);
    focus.functionPoints().values().forEach(ownPoints::addAll);
    this.witnesses = new Witnesses(evidence);
    this.clock = clock;
  }

  /** The coverage of a patch of which nothing has run. */
  static CoverageSummary unreached(PatchFocus focus) {
    return new PatchReach(focus, () -> 0).coverage(List.of(), false, Map.of());
  }

  /** The given points and those that this class needs, for the guest to watch. */
  long[] watching(LongSet others) {
    LongSet points = new LongOpenHashSet(focus.watchPoints());
    points.addAll(others);
    return points.toLongArray();
  }

  /** Adds the points that the compiler left without a KCOV call, where the run implies them. */
  Result withInferred(Result result) {
    List<CallResult> calls = result.calls().stream().map(this::withInferred).toList();
    return new Result(result.outcome(), calls, withInferred(result.background()), result.elapsed());
  }

  private CallResult withInferred(CallResult call) {
    long[] watched = focus.withInferred(call.watched());
    if (watched.length == call.watched().length) {
      return call;
    }
    long[] coverage =
        call.coverage().length == 0
            ? call.coverage()
            : Arrays.stream(Longs.concat(call.coverage(), watched)).distinct().toArray();
    return new CallResult(
        call.state(),
        call.blocked(),
        call.faultInjected(),
        call.errno(),
        call.value(),
        call.signal(),
        coverage,
        watched,
        call.comparisons());
  }

  /** Whether any changed line has a coverage point. */
  boolean hasTargets() {
    return !targets.isEmpty();
  }

  Contact observe(Program program, Result result) {
    LongSet hit = Witnesses.hitBy(result);
    everHit.addAll(hit);
    boolean fresh = intersect(witnesses.add(program, hit), targets);
    Contact contact = entered(hit).isEmpty() ? Contact.NONE : Contact.ENTERED;
    if (intersect(hit, targets)) {
      contact = fresh ? Contact.NEWLY_REACHED : Contact.REACHED;
    }
    if (contact.reached() && firstReachSeconds == null) {
      firstReachSeconds = clock.getAsDouble();
    }
    return contact;
  }

  /** Notes a run that was not the fuzzer's, and says whether it went through a changed line. */
  boolean coversChange(Program program, Result result) {
    return observe(program, withInferred(result)).reached();
  }

  /** For a call that has its watched points, with or without the inferred ones. */
  CallReach ofCall(CallResult call) {
    if (call.watched().length == 0) {
      return CallReach.NONE;
    }
    LongSet hit = new LongOpenHashSet(focus.withInferred(call.watched()));
    LongSet changed = new LongOpenHashSet(hit.longStream().filter(targets::contains).toArray());
    Set<String> functions = entered(changed).isEmpty() ? entered(hit) : entered(changed);
    return new CallReach(functions.stream().sorted().toList(), !changed.isEmpty());
  }

  /** The outcome, and of the feedback only what {@link #ofCall} needs. */
  CallResult slim(CallResult call) {
    CallResult bare = call.withoutFeedback();
    if (Arrays.stream(call.watched()).noneMatch(ownPoints::contains)) {
      return bare;
    }
    return new CallResult(
        bare.state(),
        bare.blocked(),
        bare.faultInjected(),
        bare.errno(),
        bare.value(),
        bare.signal(),
        bare.coverage(),
        call.watched(),
        List.of());
  }

  private static boolean intersect(LongSet first, LongSet second) {
    return first.size() <= second.size()
        ? first.longStream().anyMatch(second::contains)
        : intersect(second, first);
  }

  private Set<String> entered(LongSet hit) {
    return Maps.filterValues(focus.functionPoints(), points -> intersect(hit, points)).keySet();
  }

  /** The functions that hold the points which the coverage of the patch asks about. */
  Set<Symbol> code() {
    Symbols symbols = focus.binary().symbols();
    return LongStream.concat(Arrays.stream(focus.evidencePoints()), ownPoints.longStream())
        .boxed()
        .flatMap(point -> Stream.ofNullable(symbols.at(point)))
        .collect(Collectors.toSet());
  }

  /** Takes addresses that ran in a boot with the tree's own tests. */
  void ranInTests(LongSet executed) {
    hitByTests.addAll(executed);
    everHit.addAll(executed);
  }

  void countEntries(Result result) {
    entries.addAll(entered(Witnesses.hitBy(result)));
  }

  /** Whether any of these coverage points belongs to a changed function. */
  boolean enters(long[] points) {
    return !entered(new LongOpenHashSet(points)).isEmpty();
  }

  Optional<String> furthestPoint() {
    return focus.furthestPoint(everHit::contains);
  }

  /** How many programs entered each changed function. */
  Map<String, Long> entries() {
    return Maps.toMap(entries.elementSet(), name -> (long) entries.count(name));
  }

  @Nullable Double firstReachSeconds() {
    return firstReachSeconds;
  }

  /**
   * @param booted the patched kernel has booted, so its boot code has run
   * @param otherPrograms more texts by their ids, which the summary is to hold
   */
  CoverageSummary coverage(
      List<Finding> findings, boolean booted, Map<String, String> otherPrograms) {
    Map<String, String> texts = new HashMap<>();
    texts.put(TESTS, "# It ran in the boot with the tree's own tests.\n");
    LongFunction<@Nullable String> ids = witnesses.ids(texts);
    PatchCoverage traced =
        focus.coverage(
            point -> {
              String program = ids.apply(point);
              return program == null && hitByTests.contains(point) ? TESTS : program;
            },
            booted);
    PatchCoverage coverage = focus.explained(new StackEvidence(findings).addTo(traced, texts));
    Map<String, String> programs = new TreeMap<>(otherPrograms);
    coverage.files().stream()
        .flatMap(file -> file.lines().stream())
        .map(PatchCoverage.LineCoverage::program)
        .filter(Objects::nonNull)
        .forEach(id -> programs.put(id, texts.get(id)));
    return new CoverageSummary(
        coverage.reached(), coverage.reachable(), coverage.files(), coverage.functions(), programs);
  }
}
