package syzdiff.repro.behaviour;

import static java.util.Objects.requireNonNull;
import static syzdiff.repro.behaviour.OpenMismatch.Cause.CHECK_FAILED;
import static syzdiff.repro.behaviour.OpenMismatch.Cause.NOT_CHECKED;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import syzdiff.repro.lab.RunClock;
import syzdiff.repro.lab.TimeShare;

/**
 * Every group of mismatches that is not confirmed, and which to check next. An open group in
 * changed code is <em>urgent</em>: the verdict waits for it. All others share a little time. An
 * urgent group that is also <em>minor</em> comes from a dropped check, so the search for a crash
 * behind it goes first. Thread-safe.
 */
final class Backlog {
  /** How many groups keep a program. The others stay open until they are seen again. */
  static final int CAPACITY = 256;

  /** Never for good: a real change can share its call and pair with noise. */
  private static final int MAX_SKIPS = 1024;

  /** One failure can be a crash that fuzzing caused. Two are likely to repeat. */
  private static final int MAX_FAILURES = 2;

  /** Fuzzing gets this much time for each second of an urgent check. */
  private static final double REST = 1;

  private static final double MINOR_REST = 9;

  /** A minor group takes no VM from fuzzing before this. Most crashes have come by then. */
  private static final double EARLY_SECONDS = 120;

  private static final double POLL_SECONDS = 0.5;

  private static final Comparator<Group> ORDER =
      Comparator.comparing((Group group) -> !group.isUrgent())
          .thenComparing(group -> !group.inChangedCode)
          .thenComparing(group -> group.minor)
          .thenComparing(group -> !group.accepted)
          .thenComparingInt(group -> group.checks);

  /** How a check ended. */
  enum Ending {
    CONFIRMED,
    FLAKY,
    /**
     * It holds outside changed code, and only boots that fuzzing would wait for could tell more.
     */
    NEEDS_BOOTS,
    /** It holds beside the fuzzing, and it is too early for more. */
    POSTPONED,
    CUT_SHORT,
    FAILED
  }

  /** Noise away from the patch must not silence the same title in programs that reach it. */
  private record Key(String title, boolean reachedPatch) {}

  private static final class Group {
    final String title;
    boolean inChangedCode;
    boolean minor;
    boolean accepted;
    boolean postponed;

    /** Null while the last that is known of the group is that it is flaky. */
    OpenMismatch.@Nullable Cause open = NOT_CHECKED;

    int checks;
    int failures;
    int skipsLeft;

    Group(Key key) {
      title = key.title();
      inChangedCode = key.reachedPatch();
    }

    /** A program that is newly accepted leads the fuzzer on, so it gets its cheap steps at once. */
    boolean waitsOutEarlyTime() {
      return minor && (postponed || !accepted);
    }

    boolean isUrgent() {
      return inChangedCode && open != null && failures < MAX_FAILURES;
    }
  }

  private record Check(Group group, Mismatch mismatch, boolean budgeted, double startedAt) {}

  private final RunClock clock;
  private final TimeShare share;
  private final double earlyUntil;
  private volatile BooleanSupplier crashIsOpen = () -> false;

  @GuardedBy("this")
  private final Map<Key, Group> groups = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<Group, Mismatch> waiting = new LinkedHashMap<>();

  @GuardedBy("this")
  private @Nullable Check current;

  @GuardedBy("this")
  private double restUntil;

  @GuardedBy("this")
  private double minorRestUntil;

  @GuardedBy("this")
  private boolean ending;

  @GuardedBy("this")
  private boolean closed;

  Backlog(RunClock clock) {
    this.clock = clock;
    share = new TimeShare(clock);
    earlyUntil = clock.seconds() + EARLY_SECONDS;
  }

  void yieldTo(BooleanSupplier condition) {
    crashIsOpen = condition;
  }

  /** Returns false if the mismatch is passed over, as its group has just been checked. */
  synchronized boolean offer(Mismatch mismatch) {
    if (closed) {
      return true;
    }
    Group group =
        groups.computeIfAbsent(
            new Key(mismatch.difference().title(), mismatch.reachedPatch()), Group::new);
    group.minor = mismatch.minor();
    group.accepted = mismatch.difference().newlyAccepted();
    if (group.skipsLeft > 0) {
      group.skipsLeft--;
      return false;
    }
    if (current == null || current.group() != group) {
      enqueue(group, mismatch);
    }
    return true;
  }

  @GuardedBy("this")
  private void enqueue(Group group, Mismatch mismatch) {
    waiting.merge(group, mismatch, (a, b) -> b.program().size() < a.program().size() ? b : a);
    if (waiting.size() > CAPACITY) {
      waiting.remove(Collections.max(waiting.keySet(), ORDER));
    }
    notifyAll();
  }

  /** Waits for the next mismatch that may be checked. Call {@link #done} after it. */
  synchronized Mismatch take() throws InterruptedException {
    while (true) {
      Group next = next();
      double delay = next == null ? Double.MAX_VALUE : startOf(next) - clock.seconds();
      if (delay <= 0 && !ending && crashIsOpen.getAsBoolean()) {
        delay = POLL_SECONDS;
      }
      if (next != null && delay <= 0) {
        Mismatch mismatch = requireNonNull(waiting.remove(next));
        current = new Check(next, mismatch, !next.isUrgent(), clock.seconds());
        if (current.budgeted()) {
          share.start();
        }
        return mismatch;
      }
      wait((long) Math.min(Integer.MAX_VALUE, Math.ceil(delay * 1000)));
    }
  }

  /** The first in order, but that a group which must wait lets a later one pass. */
  @GuardedBy("this")
  private @Nullable Group next() {
    boolean early = !ending && clock.seconds() < earlyUntil;
    return waiting.keySet().stream()
        .min(
            Comparator.comparing((Group group) -> !group.isUrgent())
                .thenComparing(group -> early && group.waitsOutEarlyTime())
                .thenComparing(ORDER))
        .orElse(null);
  }

  @GuardedBy("this")
  private double startOf(Group group) {
    if (closed || (ending && !group.isUrgent())) {
      return Double.MAX_VALUE;
    }
    if (group.isUrgent()) {
      double minorStart = Math.max(minorRestUntil, group.waitsOutEarlyTime() ? earlyUntil : 0);
      return ending ? -Double.MAX_VALUE : Math.max(restUntil, group.minor ? minorStart : 0);
    }
    return Math.max(restUntil, share.readyAt());
  }

  /** Notes that the mismatch being checked holds from the saved states, and where it runs. */
  synchronized void holds(boolean inChangedCode) {
    Group group = requireNonNull(current).group();
    group.open = NOT_CHECKED;
    group.inChangedCode = inChangedCode;
    notifyAll();
  }

  /** Whether the check should stop before it takes a VM from fuzzing. */
  synchronized boolean mayPostpone() {
    return isCurrentUrgent()
        && requireNonNull(current).group().minor
        && !ending
        && clock.seconds() < earlyUntil;
  }

  /** Whether the check must make way for a crash, for urgent ones, or for the end of the run. */
  synchronized boolean mustYield() {
    if (!ending
        && current != null
        && (current.group().minor || !isCurrentUrgent())
        && crashIsOpen.getAsBoolean()) {
      return true;
    }
    return !isCurrentUrgent() && (ending || isUrgentWaiting());
  }

  /** Whether the check has had its share of the time. */
  synchronized boolean isOutOfTime() {
    return current != null && current.budgeted() && !isCurrentUrgent() && share.isUsedUp();
  }

  /** Ends the check that {@link #take} began. */
  synchronized void done(Ending how) {
    Check check = requireNonNull(current);
    Group group = check.group();
    current = null;
    if (check.budgeted() && !group.isUrgent()) {
      share.stop();
    } else if (group.minor) {
      minorRestUntil = clock.seconds() + (clock.seconds() - check.startedAt()) * MINOR_REST;
    } else {
      restUntil = clock.seconds() + (clock.seconds() - check.startedAt()) * REST;
    }
    switch (how) {
      case CONFIRMED -> {
        groups.values().removeIf(other -> other.title.equals(group.title));
        waiting.keySet().removeIf(other -> other.title.equals(group.title));
      }
      case FLAKY -> {
        group.open = null;
        group.failures = 0;
        passOver(group);
      }
      case NEEDS_BOOTS -> passOver(group);
      case POSTPONED -> {
        group.postponed = true;
        enqueue(group, check.mismatch());
      }
      case CUT_SHORT -> enqueue(group, check.mismatch());
      case FAILED -> {
        // A failed recheck of noise shows nothing new.
        group.open = group.open == null ? null : CHECK_FAILED;
        if (++group.failures < MAX_FAILURES) {
          enqueue(group, check.mismatch());
        } else {
          passOver(group);
        }
      }
    }
    group.checks++;
    notifyAll();
  }

  private static void passOver(Group group) {
    group.skipsLeft = (int) Math.min(MAX_SKIPS, Math.pow(4, group.checks));
  }

  /** One for each title, those in changed code first. */
  synchronized List<OpenMismatch> open() {
    Map<String, OpenMismatch> byTitle = new LinkedHashMap<>();
    for (Group group :
        groups.values().stream().sorted(Comparator.comparing(g -> !g.inChangedCode)).toList()) {
      if (group.open != null) {
        byTitle.putIfAbsent(
            group.title, new OpenMismatch(group.title, group.inChangedCode, group.open));
      }
    }
    return List.copyOf(byTitle.values());
  }

  @GuardedBy("this")
  private boolean isCurrentUrgent() {
    return current != null && current.group().isUrgent();
  }

  @GuardedBy("this")
  private boolean isUrgentWaiting() {
    return waiting.keySet().stream().anyMatch(Group::isUrgent);
  }

  /** Drops the rests, waits until nothing urgent is left or the time is up, and closes. */
  synchronized void drain(Duration limit) throws InterruptedException {
    ending = true;
    notifyAll();
    long end = System.nanoTime() + limit.toNanos();
    for (long left = limit.toNanos();
        (isCurrentUrgent() || isUrgentWaiting()) && left > 0;
        left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    close();
  }

  /** Takes and starts nothing more. */
  synchronized void close() {
    closed = true;
  }

  synchronized boolean isClosed() {
    return closed;
  }
}
