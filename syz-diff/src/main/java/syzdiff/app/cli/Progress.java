package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.campaign.Recorder;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.Stats;
import syzdiff.kernel.build.BuildProgress;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** A live line on a terminal, and a log line now and then elsewhere. */
final class Progress implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Progress.class);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final int TICKS_BETWEEN_LOG_LINES = 20;
  private static final int TICKS_BETWEEN_LOG_LINES_ON_TERMINAL = 120;

  /** Returns to the start of the line and erases it. */
  private static final String ERASE = "\r\033[K";

  private static final int WIDTH = 79;

  private final Recorder recorder;
  private final boolean terminal = isTerminal();
  private final PrintStream err = System.err;
  private final Map<String, Status> announced = new ConcurrentHashMap<>();
  private final Thread thread = Thread.ofPlatform().name("progress").daemon().unstarted(this::work);
  private volatile String building = "";

  Progress(Recorder recorder) {
    this.recorder = recorder;
  }

  private static boolean isTerminal() {
    try {
      String device = Path.of("/proc/self/fd/2").toRealPath().toString();
      return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
          && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException pipe) {
      return false;
    }
  }

  void start() {
    if (terminal) {
      // The log writes each of its lines at once, and the live line must make way for it.
      System.setErr(
          new PrintStream(err, true, UTF_8) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
              synchronized (err) {
                err.print(ERASE);
                err.write(bytes, offset, length);
              }
            }
          });
    }
    thread.start();
  }

  void building(BuildProgress progress) {
    building = progress.describe();
  }

  void changed(Finding finding) {
    if (announced.put(finding.id(), finding.status()) != finding.status()) {
      log.info("[{}] {}", finding.status().label(), finding.title());
    }
  }

  private void work() {
    int period = terminal ? TICKS_BETWEEN_LOG_LINES_ON_TERMINAL : TICKS_BETWEEN_LOG_LINES;
    String logged = "";
    try {
      for (int tick = 1; ; tick++) {
        Thread.sleep(TICK);
        String line = line();
        if (tick % period == 0 && !line.equals(logged)) {
          log.info("{}", line);
          logged = line;
        }
        if (terminal) {
          synchronized (err) {
            err.print(ERASE + Ascii.truncate(line, WIDTH, ""));
            err.flush();
          }
        }
      }
    } catch (InterruptedException expected) {
      // Closed.
    }
  }

  private String line() {
    RunResult result = recorder.snapshot().result();
    Stats stats = result.stats();
    if (stats.seconds() == 0) {
      return result.provenance().patched().config().isEmpty() ? building : "booting both kernels";
    }
    return "%.0fs: programs %d (base %d, in the patch %d), lines %d/%d, findings %d"
        .formatted(
            stats.seconds(),
            stats.programs(),
            stats.basePrograms(),
            result.evidence() == null ? 0 : result.evidence().exercise().programs(),
            result.patchCoverage().reached(),
            result.patchCoverage().reachable(),
            result.findings().size());
  }

  @Override
  public void close() {
    thread.interrupt();
    Uninterruptibles.joinUninterruptibly(thread);
    if (terminal) {
      System.setErr(err);
      err.print(ERASE);
      err.flush();
    }
  }
}
