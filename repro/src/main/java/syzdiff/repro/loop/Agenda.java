package syzdiff.repro.loop;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import syzdiff.repro.lab.RunClock;

/** The cases that wait for the loop's one worker, and when it may start. Thread-safe. */
final class Agenda {
  /** Which goes first. A run that is ending still does all but the last kind. */
  enum Urgency {
    /** Seen on patched only, with changed code on its stack. */
    IN_PATCH,
    NEW,
    /** A hang, a lost connection or a garbled report: slow to chase, and often another's echo. */
    VAGUE,
    /** Base has shown it too. */
    SHARED,
    /** A retry or a second look. */
    SPARE
  }

  private record Entry(String title, Urgency urgency, double due) {}

  private final RunClock clock;

  @GuardedBy("this")
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  @GuardedBy("this")
  private double restUntil;

  @GuardedBy("this")
  private double spareRestUntil;

  @GuardedBy("this")
  private boolean working;

  @GuardedBy("this")
  private boolean refusing;

  private volatile boolean ending;

  Agenda(RunClock clock) {
    this.clock = clock;
  }

  /** Adds a case, or makes its entry more urgent or due sooner. */
  synchronized void add(String title, Urgency urgency, Duration delay) {
    if (refusing) {
      return;
    }
    entries.merge(
        title,
        new Entry(title, urgency, clock.seconds() + delay.toMillis() / 1000.0),
        (old, added) ->
            new Entry(
                title,
                Collections.min(List.of(old.urgency(), urgency)),
                Math.min(old.due(), added.due())));
    notifyAll();
  }

  /** Waits for the most urgent case that is due. Call {@link #done} after it. */
  synchronized String take() throws InterruptedException {
    while (true) {
      double now = clock.seconds();
      Optional<Entry> next =
          entries.values().stream()
              .filter(entry -> startOf(entry) <= now)
              .min(Comparator.comparing(Entry::urgency));
      if (next.isPresent()) {
        working = true;
        entries.remove(next.get().title());
        return next.get().title();
      }
      double soonest =
          entries.values().stream().mapToDouble(this::startOf).min().orElse(Double.MAX_VALUE);
      wait((long) Math.min(Integer.MAX_VALUE, Math.ceil((soonest - now) * 1000) + 1));
    }
  }

  private synchronized double startOf(Entry entry) {
    if (entry.urgency() == Urgency.SPARE) {
      return ending ? Double.MAX_VALUE : Math.max(entry.due(), spareRestUntil);
    }
    return ending ? -Double.MAX_VALUE : Math.max(entry.due(), restUntil);
  }

  /**
   * Ends a piece of work, and leaves the VM to fuzzing for a while; for longer before spare work.
   */
  synchronized void done(double restSeconds, double spareRestSeconds) {
    working = false;
    restUntil = clock.seconds() + restSeconds;
    spareRestUntil = Math.max(spareRestUntil, clock.seconds()) + spareRestSeconds;
    notifyAll();
  }

  synchronized boolean isBusy() {
    return working || entries.values().stream().anyMatch(e -> e.urgency() != Urgency.SPARE);
  }

  boolean isEnding() {
    return ending;
  }

  /** Starts nothing more. */
  synchronized void refuseAll() {
    refusing = true;
    entries.clear();
  }

  /** Drops all rests and spare work, and waits until the remainder is done or the time is up. */
  synchronized void drain(Duration limit) throws InterruptedException {
    ending = true;
    notifyAll();
    long end = System.nanoTime() + limit.toNanos();
    for (long left = limit.toNanos(); isBusy() && left > 0; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }
}
