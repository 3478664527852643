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
import org.jspecify.annotations.Nullable;
import syzdiff.repro.lab.RunClock;
import syzdiff.repro.lab.TimeShare;

/** The cases that wait for the loop's one worker, and when it may start. Thread-safe. */
final class Agenda {
  /** Which goes first. A run that is ending still does all but the last two kinds. */
  enum Urgency {
    /** Seen on patched only, with changed code on its stack. */
    IN_PATCH,
    NEW,
    /** A hang, a lost connection or a garbled report: slow to chase, and often another's echo. */
    VAGUE,
    /** Base has shown it too. */
    SHARED,
    /** A further crash under a title that base has shown. */
    SECOND_LOOK,
    /** A retry. */
    SPARE,
    /** Only base has shown it. */
    BASE_ONLY;

    /** Work on base's own bugs gets only a {@link TimeShare} of a VM that fuzzing needs. */
    boolean isBudgeted() {
      return this == SECOND_LOOK || this == BASE_ONLY;
    }

    boolean getsGrace() {
      return this != SPARE && this != BASE_ONLY;
    }
  }

  /** With one VM, fuzzing gets at least this much time for each second of investigation. */
  private static final double REST = 0.5;

  /** The same before retries, which rarely change a verdict. */
  private static final double SPARE_REST = 3;

  record Entry(String title, Urgency urgency, double due) {}

  private final RunClock clock;
  private final boolean sharesVm;
  private final TimeShare share;

  @GuardedBy("this")
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  @GuardedBy("this")
  private double restUntil;

  @GuardedBy("this")
  private double spareRestUntil;

  @GuardedBy("this")
  private @Nullable Urgency current;

  @GuardedBy("this")
  private boolean refusing;

  private volatile boolean ending;

  /** With {@code sharesVm}, work keeps the patched kernel from fuzzing, so it must leave room. */
  Agenda(RunClock clock, boolean sharesVm) {
    this.sharesVm = sharesVm;
    share = new TimeShare(clock);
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
  synchronized Entry take() throws InterruptedException {
    while (true) {
      double now = clock.seconds();
      Optional<Entry> next =
          entries.values().stream()
              .filter(entry -> startOf(entry) <= now)
              .min(Comparator.comparing(Entry::urgency));
      if (next.isPresent()) {
        current = next.get().urgency();
        if (current.isBudgeted()) {
          share.start();
        }
        entries.remove(next.get().title());
        return next.get();
      }
      double soonest =
          entries.values().stream().mapToDouble(this::startOf).min().orElse(Double.MAX_VALUE);
      wait((long) Math.min(Integer.MAX_VALUE, Math.ceil((soonest - now) * 1000) + 1));
    }
  }

  private synchronized double startOf(Entry entry) {
    if (ending) {
      return entry.urgency().getsGrace() ? -Double.MAX_VALUE : Double.MAX_VALUE;
    }
    if (sharesVm && entry.urgency().isBudgeted()) {
      return Math.max(restUntil, share.readyAt());
    }
    return Math.max(entry.due(), entry.urgency() == Urgency.SPARE ? spareRestUntil : restUntil);
  }

  /** Whether the work under way is budgeted and must stop. */
  synchronized boolean isOutOfTime() {
    if (current == null || !current.isBudgeted()) {
      return false;
    }
    return ending ? !current.getsGrace() : sharesVm && share.isUsedUp();
  }

  /** Ends a piece of work that took so long, and leaves the VM to fuzzing for a while. */
  synchronized void done(double seconds) {
    if (current != null && current.isBudgeted()) {
      share.stop();
    } else if (sharesVm) {
      restUntil = clock.seconds() + seconds * REST;
      spareRestUntil = Math.max(spareRestUntil, clock.seconds()) + seconds * SPARE_REST;
    }
    current = null;
    notifyAll();
  }

  /** Whether work that can change the verdict is under way, or waits and will get the grace. */
  synchronized boolean isBusy() {
    return (current != null && current != Urgency.BASE_ONLY)
        || entries.values().stream().anyMatch(entry -> entry.urgency().getsGrace());
  }

  boolean isEnding() {
    return ending;
  }

  /** Starts nothing more. */
  synchronized void refuseAll() {
    refusing = true;
    entries.clear();
  }

  /**
   * Drops all rests and what gets no grace, and waits until the remainder is done or the time is
   * up.
   */
  synchronized void drain(Duration limit) throws InterruptedException {
    ending = true;
    notifyAll();
    long end = System.nanoTime() + limit.toNanos();
    for (long left = limit.toNanos(); isBusy() && left > 0; left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }
}
