package syzdiff.app.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.DoubleSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.CoverageSummary;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ProgramText;
import syzdiff.repro.finding.Finding;

/** Remembers, for each coverage point of the patch, the shortest program that hit it. */
final class PatchReach {
  private final PatchFocus focus;
  private final LongSet evidence;
  private final LongSet targets;
  private final DoubleSupplier clock;

  @GuardedBy("this")
  private final Long2ObjectMap<Program> witnesses = new Long2ObjectOpenHashMap<>();

  private volatile @Nullable Double firstReachSeconds;

  /** What a run had to do with the patch. */
  enum Contact {
    NONE,
    REACHED,
    NEWLY_REACHED
  }

  PatchReach(PatchFocus focus, DoubleSupplier clock) {
    this.focus = focus;
    this.evidence = new LongOpenHashSet(focus.evidencePoints());
    this.targets = focus.aim().targets();
    this.evidence.addAll(targets);
    this.clock = clock;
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

  synchronized Contact observe(Program program, Result result) {
    Contact contact = Contact.NONE;
    for (long point : points(result).filter(evidence::contains).toArray()) {
      Program earlier = witnesses.get(point);
      if (earlier == null || program.size() < earlier.size()) {
        witnesses.put(point, program);
      }
      if (targets.contains(point) && contact != Contact.NEWLY_REACHED) {
        contact = earlier == null ? Contact.NEWLY_REACHED : Contact.REACHED;
      }
    }
    if (contact != Contact.NONE && firstReachSeconds == null) {
      firstReachSeconds = clock.getAsDouble();
    }
    return contact;
  }

  /** Notes a run that was not the fuzzer's, and says whether it went through a changed line. */
  boolean coversChange(Program program, Result result) {
    return observe(program, withInferred(result)) != Contact.NONE;
  }

  private static LongStream points(Result result) {
    return Stream.concat(result.calls().stream(), Stream.of(result.background()))
        .flatMapToLong(call -> Arrays.stream(call.watched()));
  }

  @Nullable Double firstReachSeconds() {
    return firstReachSeconds;
  }

  CoverageSummary coverage(List<Finding> findings) {
    Long2ObjectMap<Program> known;
    synchronized (this) {
      known = new Long2ObjectOpenHashMap<>(witnesses);
    }
    IdentityHashMap<Program, String> ids = new IdentityHashMap<>();
    Map<String, String> texts = new HashMap<>();
    PatchCoverage traced =
        focus.coverage(point -> {
          Program program = known.get(point);
          return program == null ? null : ids.computeIfAbsent(program, p -> name(p, texts));
        });
    PatchCoverage coverage = new StackEvidence(findings).addTo(traced, texts);
    Map<String, String> programs = new TreeMap<>();
    coverage.files().stream()
        .flatMap(file -> file.lines().stream())
        .map(PatchCoverage.LineCoverage::program)
        .filter(Objects::nonNull)
        .forEach(id -> programs.put(id, texts.get(id)));
    return new CoverageSummary(
        coverage.reached(), coverage.reachable(), coverage.files(), coverage.functions(), programs);
  }

  private static String name(Program program, Map<String, String> texts) {
    String text = ProgramText.format(program);
    String id = Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 12);
    texts.put(id, text);
    return id;
  }
}
