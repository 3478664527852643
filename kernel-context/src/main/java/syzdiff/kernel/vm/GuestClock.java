package syzdiff.kernel.vm;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import syzdiff.prog.api.Internal;

/**
 * Counts the time that a guest has had, which is less than the wall clock's when the host is paused
 * or has no core for it. The guest is not blamed for the rest.
 */
@Internal
public final class GuestClock {
  /** A longer gap between ticks means that the host stood still. */
  private static final long MAX_GAP_NANOS = Duration.ofSeconds(1).toNanos();

  /** Reading the scheduler's figures takes a system call or three for each of QEMU's threads. */
  private static final long SAMPLE_NANOS = Duration.ofSeconds(2).toNanos();

  /** However loaded the host is, a hang must be noticed in the end. */
  private static final double MIN_RATE = 0.2;

  /** An idle guest still serves its timer, which under emulation takes a good part of a core. */
  private static final double BUSY = 0.9;

  private final LongSupplier nanoTime;
  private final Supplier<CpuTime> cpuTime;
  private long lastTick;
  private long lastSample;
  private CpuTime sampled = CpuTime.UNKNOWN;
  private double rate = 1;
  private boolean busy;

  public GuestClock(LongSupplier nanoTime, Supplier<CpuTime> cpuTime) {
    this.nanoTime = nanoTime;
    this.cpuTime = cpuTime;
    lastTick = nanoTime.getAsLong();
    lastSample = lastTick;
  }

  /** The guest's time since the last tick. */
  public Duration tick() {
    long now = nanoTime.getAsLong();
    if (now - lastSample >= SAMPLE_NANOS) {
      sample(now);
    }
    long gap = Math.min(now - lastTick, MAX_GAP_NANOS);
    lastTick = now;
    return Duration.ofNanos((long) (gap * rate));
  }

  /** The wall clock's time since the last tick. */
  public Duration sinceTick() {
    return Duration.ofNanos(nanoTime.getAsLong() - lastTick);
  }

  /** Whether the guest has lately been computing, and not waiting for something. */
  public boolean busy() {
    return busy;
  }

  /** Waits until the guest's process ends or has had this much time. Returns whether it ended. */
  public boolean awaitEnd(Process guest, Duration limit) throws InterruptedException {
    for (Duration had = Duration.ZERO; had.compareTo(limit) < 0; had = had.plus(tick())) {
      if (guest.waitFor(MAX_GAP_NANOS / 2, TimeUnit.NANOSECONDS)) {
        return true;
      }
    }
    return false;
  }

  private void sample(long now) {
    CpuTime before = sampled;
    sampled = cpuTime.get();
    if (!before.equals(CpuTime.UNKNOWN) && !sampled.equals(CpuTime.UNKNOWN)) {
      // The sums drop when a thread ends.
      double waiting = Math.max(0, sampled.waitingNanos() - before.waitingNanos());
      double wanted = waiting + Math.max(1, sampled.runningNanos() - before.runningNanos());
      double demand = Math.min(1, wanted / (now - lastSample));
      busy = demand >= BUSY;
      rate = Math.max(MIN_RATE, 1 - demand * waiting / wanted);
    }
    lastSample = now;
  }
}
