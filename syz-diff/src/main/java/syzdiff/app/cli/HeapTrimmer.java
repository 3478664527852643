package syzdiff.app.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;
import org.slf4j.LoggerFactory;

/**
 * Keeps the process near the size of its live data. Left alone, the serial collector of newer JDKs
 * lets old garbage grow to the heap's limit, which is a quarter of the host's memory. And only a
 * collection unmaps a vmlinux that the analysis is done with.
 */
final class HeapTrimmer {
  private static final long SLACK_BYTES = 64 << 20;
  private static final Duration PERIOD = Duration.ofMillis(250);

  /** About what the start on a small kernel keeps. Collecting before that would only delay it. */
  private static final long FIRST_LIVE_BYTES = 128 << 20;

  /** The same for the whole process, with its mapped files. */
  private static final long SMALL_PROCESS_BYTES = 512 << 20;

  private final LongSupplier usedBytes;
  private final Runnable collect;
  private long liveBytes = FIRST_LIVE_BYTES;

  /** Since the last collection, whose files are unmapped a moment after it. */
  private long leastResidentBytes;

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
  void check(long residentBytes) {
    leastResidentBytes = Math.min(leastResidentBytes, residentBytes);
    if (usedBytes.getAsLong() > liveBytes + liveBytes / 3 + SLACK_BYTES
        || residentBytes > Math.max(SMALL_PROCESS_BYTES, leastResidentBytes + liveBytes / 2)) {
      collect.run();
      liveBytes = usedBytes.getAsLong();
      leastResidentBytes = residentBytes;
    }
  }

  private void work() {
    try {
      while (true) {
        Thread.sleep(PERIOD);
        check(residentBytes());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (IOException e) {
      LoggerFactory.getLogger(HeapTrimmer.class).debug("the heap is not trimmed", e);
    }
  }

  private static long residentBytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }
}
