package syzdiff.fuzzer.steering;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import syzdiff.executor.request.Result;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.CallChooser;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Learns from every run what gets closer to the aim. Thread-safe. */
public final class Steering {
  /** New points count as progress up to two calls further out than the best distance so far. */
  private static final int HORIZON = 2 * Aim.CALL_DISTANCE;

  /** Targets this many bytes apart are likely in one function, and are approached together. */
  private static final int CLUSTER_BYTES = 1024;

  /** A feature that triage could not confirm is given this many chances in all. */
  private static final int MAX_SIGHTINGS = 3;

  private final Aim aim;
  private final Function<LongSet, Aim> routes;
  private volatile Landscape landscape;

  @GuardedBy("this")
  private final Frontier frontier = new Frontier();

  @GuardedBy("this")
  private final CallEvidence evidence;

  @GuardedBy("this")
  private final LongSet seen = new LongOpenHashSet();

  @GuardedBy("this")
  private final Long2IntOpenHashMap unconfirmed = new Long2IntOpenHashMap();

  @GuardedBy("this")
  private final Long2IntOpenHashMap targetHits = new Long2IntOpenHashMap();

  @GuardedBy("this")
  private final List<Seed> divergent = new ArrayList<>();

  @GuardedBy("this")
  private final List<Program> deviceUses = new ArrayList<>();

  @GuardedBy("this")
  private int bestDistance = Landscape.FAR - 1 - HORIZON;

  /**
   * @param routes gives the aim for some of the targets
   */
  public Steering(Aim aim, Function<LongSet, Aim> routes, List<Syscall> calls) {
    this.aim = aim;
    this.routes = routes;
    this.landscape = new Landscape(aim, aim);
    this.evidence = new CallEvidence(calls);
  }

  /** Whether there is anything to steer towards. */
  public boolean aimed() {
    return !aim.targets().isEmpty();
  }

  public Landscape landscape() {
    return landscape;
  }

  /** The coverage points that results must report. */
  public LongSet watched() {
    return landscape.watched();
  }

  /** Notes a run, and says for each of its calls what it adds. */
  public synchronized List<Progress> observe(Program program, Result result) {
    Features features = new Features(landscape, result);
    List<Progress> progress = new ArrayList<>();
    for (int call = 0; call < result.calls().size(); call++) {
      long[] points = Features.pointsOf(result, call);
      evidence.observe(program.call(call).syscall(), result.calls().get(call).watched());
      int distance = landscape.distance(points);
      boolean breakthrough = countHits(points) || distance < bestDistance;
      bestDistance = Math.min(bestDistance, distance);
      LongSet fresh = new LongOpenHashSet();
      for (long feature : features.of(call, horizon()).toLongArray()) {
        if (seen.add(feature)) {
          fresh.add(feature);
        }
      }
      Progress.Kind kind;
      if (breakthrough) {
        kind = Progress.Kind.BREAKTHROUGH;
      } else if (landscape.hitsTarget(points) || (features.reachesTarget() && !fresh.isEmpty())) {
        kind = Progress.Kind.AT_TARGET;
      } else if (!fresh.isEmpty() || landscape.entersChangedFunction(points)) {
        kind = Progress.Kind.NEAR;
      } else {
        kind = Progress.Kind.ELSEWHERE;
      }
      progress.add(new Progress(kind, fresh, distance));
    }
    return progress;
  }

  /** Once every target has been hit, the ways there are of no more interest. */
  @GuardedBy("this")
  private int horizon() {
    return targetHits.size() == aim.targets().size() ? 0 : bestDistance + HORIZON;
  }

  /** Returns whether any target was hit for the first time. */
  @GuardedBy("this")
  private boolean countHits(long[] points) {
    boolean first = false;
    for (long point : points) {
      if (landscape.isTarget(point) && targetHits.addTo(point, 1) == 0) {
        first = true;
      }
    }
    return first;
  }

  /** All that a call did near the aim, new or not. */
  public LongSet features(Result result, int call) {
    return new Features(landscape, result).of(call, Landscape.FAR);
  }

  /** Lets features that did not recur in triage count as new again, a few times. */
  public synchronized void unconfirmed(LongSet features) {
    for (long feature : features.toLongArray()) {
      if (unconfirmed.addTo(feature, 1) < MAX_SIGHTINGS - 1) {
        seen.remove(feature);
      }
    }
  }

  /** Makes a triaged program a seed. Its anchor is {@code call}, unless only another reaches. */
  public synchronized Seed adopt(Program program, int call, Result result) {
    int anchor = call;
    if (!landscape.hitsTarget(Features.pointsOf(result, call))) {
      for (int other = 0; other < program.size(); other++) {
        if (landscape.hitsTarget(Features.pointsOf(result, other))) {
          anchor = other;
        }
      }
    }
    Seed seed = new Seed(program, anchor, Features.pointsOf(result, anchor));
    frontier.add(seed, landscape);
    return seed;
  }

  /** Some of the programs that reach a target, in random order. */
  @Internal
  public synchronized List<Program> reachingPrograms(
      Dice dice, Predicate<Program> wanted, int most) {
    List<Program> all =
        frontier.seeds().stream()
            .filter(seed -> landscape.hitsTarget(seed.points()))
            .map(Seed::program)
            .filter(wanted)
            .collect(Collectors.toCollection(ArrayList::new));
    Collections.shuffle(all, new Random(dice.nextLong()));
    return all.subList(0, Math.min(most, all.size()));
  }

  /** The targets that no seed reaches. */
  public synchronized LongSet unreached() {
    LongSet targets = new LongOpenHashSet(aim.targets());
    targets.removeAll(frontier.targets());
    return targets;
  }

  /**
   * Turns towards the targets not yet reached: by turns all of them and a random cluster, so that a
   * near target that cannot be reached does not hide a far one that can.
   */
  public void reroute(Dice dice) {
    LongSet wanted = unreached();
    if (wanted.isEmpty()) {
      wanted = aim.targets();
    } else if (dice.oneIn(2)) {
      long centre = dice.pick(new LongArrayList(wanted));
      wanted.removeIf(target -> Math.abs(target - centre) > CLUSTER_BYTES);
    }
    if (wanted.equals(landscape.route().targets())) {
      return;
    }
    Landscape next = new Landscape(aim, routes.apply(wanted));
    synchronized (this) {
      landscape = next;
      frontier.regroup(next);
      bestDistance = Landscape.FAR - 1 - HORIZON;
      for (Seed seed : frontier.seeds()) {
        bestDistance = Math.min(bestDistance, next.distance(seed.points()));
      }
    }
  }

  public synchronized Optional<Seed> closestSeed(Dice dice) {
    return frontier.closest(dice);
  }

  public synchronized Optional<Seed> reachingSeed(Dice dice) {
    return frontier.reaching(dice, targetHits);
  }

  /** Keeps a program that ends in a state which only the patch allows. */
  public void addDivergent(Program program) {
    addDivergent(program, program.size() - 1);
  }

  /** Keeps a program in which this call leaves such a state. */
  @Internal
  public synchronized void addDivergent(Program program, int call) {
    divergent.add(new Seed(program, call, new long[0]));
  }

  public Optional<Program> divergent(Dice dice) {
    return divergentSeed(dice).map(Seed::program);
  }

  @Internal
  public synchronized Optional<Seed> divergentSeed(Dice dice) {
    return divergent.isEmpty() ? Optional.empty() : Optional.of(dice.pick(divergent));
  }

  /** Keeps a program that uses a device which its driver accepts. */
  @Internal
  public synchronized void addDeviceUse(Program program) {
    deviceUses.add(program);
  }

  @Internal
  public synchronized Optional<Program> deviceUse(Dice dice) {
    return deviceUses.isEmpty() ? Optional.empty() : Optional.of(dice.pick(deviceUses));
  }

  /** A chooser that knows all that has been learnt so far. */
  public synchronized AimedChooser chooser(CallChooser fallback) {
    return new AimedChooser(fallback, evidence.weights(landscape, frontier.seeds()));
  }

  /** The integers and words that are likely to matter on the present route. */
  public Dictionary dictionary() {
    Aim route = landscape.route();
    return new Dictionary(route.constants(), route.words());
  }
}
