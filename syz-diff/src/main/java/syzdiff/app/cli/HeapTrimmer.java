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

  /** Short commands are not worth a pause. The analysis of a real kernel makes the most garbage. */
  private static final Duration DELAY = Duration.ofSeconds(5);

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes;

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
      Thread.sleep(DELAY);
      while (true) {
        check();
        Thread.sleep(PERIOD);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
