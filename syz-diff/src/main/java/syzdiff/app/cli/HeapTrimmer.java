package syzdiff.app.cli;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps the heap near the size of its live data. Left alone, the serial collector of newer JDKs
 * lets old garbage grow to the heap's limit, which is a quarter of the host's memory.
 */
final class HeapTrimmer {
  private static final long SLACK_BYTES = 64 << 20;
  private static final Duration PERIOD = Duration.ofMillis(250);

  /** About what the start on a small kernel keeps. Collecting before that would only delay it. */
  private static final long FIRST_LIVE_BYTES = 128 << 20;

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes = FIRST_LIVE_BYTES;

  HeapTrimmer(LongSupplier usedBytes, Runnable collect) {
    this.usedBytes = usedBytes;
    this.collect = collect;
  }

  static void start() {
    Runtime jvm = Runtime.getRuntime();
    HeapTrimmer trimmer = new HeapTrimmer(() -> jvm.totalMemory() - jvm.freeMemory(), jvm::gc);
    Thread.ofVirtual().name("heap-trimmer").start(trimmer::work);
  }

  /** A collection costs as much as there is live data, so a larger heap may gather more garbage. */
  void check() {
    if (usedBytes.getAsLong() > liveBytes + liveBytes / 3 + SLACK_BYTES) {
      collect.run();
      liveBytes = usedBytes.getAsLong();
    }
  }

  private void work() {
    try {
      while (true) {
        check();
        Thread.sleep(PERIOD);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
