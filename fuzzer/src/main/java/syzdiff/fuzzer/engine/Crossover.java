package syzdiff.fuzzer.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.mutation.Grafts;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/**
 * Crosses calls that did something rare with the first programs of a run. Such a call comes from a
 * mutation, in a program that does little else. Its harm shows in a later use, or only on an object
 * in a certain state, and the first programs have those. Thread-safe.
 */
final class Crossover {
  /** After this many crossings a donor has half of its weight, so that new ones get their turn. */
  private static final double HALF_LIFE = 40;

  /** The first programs of one run are seldom more; the bound is for recorded tests. */
  private static final int MAX_HOSTS = 200;

  private static final int SYSTEMATIC_HOSTS = 16;

  /** Why a call is worth crossing, with its weight. */
  enum Reason {
    /** It was the first to run some changed code. */
    NEW_TARGET(1),
    /** A failed allocation took it down a changed error path. */
    ERROR_PATH(3),
    /** Base refuses it, or answers otherwise. */
    DIVERGENT(4);

    private final int weight;

    Reason(int weight) {
      this.weight = weight;
    }
  }

  record Anchored(Program program, int anchor) {}

  private static final class Donor {
    final Program program;
    final int call;
    final Reason reason;
    int crossings;

    Donor(Program program, int call, Reason reason) {
      this.program = program;
      this.call = call;
      this.reason = reason;
    }

    double weight() {
      return reason.weight / (1 + crossings / HALF_LIFE);
    }
  }

  /** {@code reaching} are its calls that enter a changed function. */
  private record Host(Program program, List<Integer> reaching) {
    double weight() {
      return reaching.isEmpty() ? 1 : 2;
    }
  }

  @GuardedBy("this")
  private final List<Donor> donors = new ArrayList<>();

  @GuardedBy("this")
  private final List<Host> hosts = new ArrayList<>();

  @GuardedBy("this")
  private final List<Host> reaching = new ArrayList<>();

  synchronized void addHost(Program program, List<Integer> entering) {
    if (hosts.size() < MAX_HOSTS && !program.isEmpty()) {
      hosts.add(new Host(program, entering));
      if (!entering.isEmpty()) {
        reaching.add(hosts.getLast());
      }
    }
  }

  synchronized void addDonor(Program program, int call, Reason reason) {
    donors.add(new Donor(program, call, reason));
  }

  /** The first programs that enter a changed function. */
  synchronized List<Program> reachingHosts() {
    return reaching.stream().map(Host::program).toList();
  }

  /** One of those, with one of its calls that enter a changed function as the anchor. */
  synchronized Optional<Anchored> reachingHost(Dice dice) {
    return reaching.isEmpty()
        ? Optional.empty()
        : Optional.of(dice.pickWeighted(reaching, host -> host.program().size()))
            .map(host -> new Anchored(host.program(), dice.pick(host.reaching())));
  }

  /** The call, once in each of the longest first programs, after a call that enters the change. */
  synchronized List<Program> intoEach(Dice dice, Generator generator, Program donor, int call) {
    Grafts grafts = new Grafts(generator, dice, donor, call);
    return reaching.stream()
        .sorted(Comparator.comparingInt(host -> host.reaching().getFirst() - host.program().size()))
        .limit(SYSTEMATIC_HOSTS)
        .map(host -> grafts.after(host.program(), dice.pick(host.reaching())))
        .toList();
  }

  /** Empty while there is nothing to cross, and ever more often once all donors are used up. */
  synchronized Optional<Program> next(Dice dice, Generator generator) {
    if (hosts.isEmpty() || !dice.chance(donors.stream().mapToDouble(Donor::weight).sum() / 2)) {
      return Optional.empty();
    }
    Donor donor = dice.pickWeighted(donors, Donor::weight);
    donor.crossings++;
    Host host = dice.pickWeighted(hosts, Host::weight);
    int place =
        host.reaching().isEmpty() || dice.oneIn(2)
            ? dice.below(host.program().size())
            : dice.pick(host.reaching());
    Grafts grafts = new Grafts(generator, dice, donor.program, donor.call);
    return Optional.of(
        dice.oneIn(3)
            ? grafts.followedBy(host.program(), place)
            : grafts.after(host.program(), place));
  }
}
