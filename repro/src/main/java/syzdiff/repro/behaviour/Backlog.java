package syzdiff.repro.behaviour;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.repro.lab.RunClock;

/**
 * The mismatches that wait for reruns: one for each group, those that reached the patch first. Most
 * are noise, so a group that proves flaky is passed over for ever longer. Thread-safe.
 */
final class Backlog {
  static final int CAPACITY = 256;

  /** Never for good: a real change can share its call and pair with noise. */
  private static final int MAX_SKIPS = 1024;

  /** Noise away from the patch must not silence the same group in programs that reach it. */
  private record Group(String title, boolean reachedPatch) {
    static Group of(Mismatch mismatch) {
      return new Group(mismatch.difference().title(), mismatch.reachedPatch());
    }
  }

  private static final class Flakiness {
    int flakes;
    int skipsLeft;
  }

  private final RunClock clock;

  @GuardedBy("this")
  private final Map<Group, Mismatch> waiting = new LinkedHashMap<>();

  @GuardedBy("this")
  private final Map<Group, Flakiness> flaky = new HashMap<>();

  @GuardedBy("this")
  private @Nullable Group current;

  @GuardedBy("this")
  private double restUntil;

  @GuardedBy("this")
  private double longRestUntil;

  @GuardedBy("this")
  private boolean ending;

  Backlog(RunClock clock) {
    this.clock = clock;
  }

  /** Returns whether the mismatch's group now waits, or is being rerun. */
  synchronized boolean offer(Mismatch mismatch) {
    Group group = Group.of(mismatch);
    Flakiness history = flaky.get(group);
    if (history != null && history.skipsLeft > 0) {
      history.skipsLeft--;
      return false;
    }
    if (!group.equals(current)) {
      waiting.merge(group, mismatch, (a, b) -> b.program().size() < a.program().size() ? b : a);
      if (waiting.size() > CAPACITY) {
        waiting.remove(Collections.max(waiting.keySet(), urgency()));
      }
      notifyAll();
    }
    return true;
  }

  private synchronized Comparator<Group> urgency() {
    return Comparator.comparing((Group group) -> !group.reachedPatch())
        .thenComparingInt(this::flakes);
  }

  private synchronized int flakes(Group group) {
    Flakiness history = flaky.get(group);
    return history == null ? 0 : history.flakes;
  }

  /** Waits for the next mismatch that may be rerun. Call {@link #done} after it. */
  synchronized Mismatch take() throws InterruptedException {
    while (true) {
      Group next = waiting.keySet().stream().min(urgency()).orElse(null);
      double delay = next == null ? Double.MAX_VALUE : startOf(next) - clock.seconds();
      if (delay <= 0) {
        current = next;
        return Objects.requireNonNull(waiting.remove(next));
      }
      wait((long) Math.min(Integer.MAX_VALUE, Math.ceil(delay * 1000)));
    }
  }

  private synchronized double startOf(Group group) {
    if (ending) {
      return flakes(group) == 0 ? -Double.MAX_VALUE : Double.MAX_VALUE;
    }
    return group.reachedPatch() && flakes(group) == 0 ? restUntil : longRestUntil;
  }

  /** Ends the reruns of a mismatch, and leaves the VMs to fuzzing for a while. */
  synchronized void done(boolean wasFlaky, double restSeconds, double longRestSeconds) {
    if (wasFlaky && current != null) {
      Flakiness history = flaky.computeIfAbsent(current, group -> new Flakiness());
      history.skipsLeft = (int) Math.min(MAX_SKIPS, Math.pow(4, history.flakes++));
    }
    current = null;
    restUntil = clock.seconds() + restSeconds;
    longRestUntil = Math.max(longRestUntil, clock.seconds()) + longRestSeconds;
    notifyAll();
  }

  synchronized List<OpenMismatch> open() {
    return Stream.concat(Stream.ofNullable(current), waiting.keySet().stream())
        .filter(group -> flakes(group) == 0)
        .map(group ->
            new OpenMismatch(group.title(), group.reachedPatch(), OpenMismatch.Cause.NOT_CHECKED))
        .toList();
  }

  /** Whether a mismatch is being rerun, or one waits whose group has never been. */
  synchronized boolean isBusy() {
    return current != null || waiting.keySet().stream().anyMatch(group -> flakes(group) == 0);
  }

  /** Drops the rests, and waits until it is no longer busy or the time is up. */
  synchronized void drain(Duration limit) throws InterruptedException {
    ending = true;
    notifyAll();
    long end = System.nanoTime() + limit.toNanos();
    for (long left = limit.toNanos(); isBusy() && left > 0; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }
}
