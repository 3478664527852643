package syzdiff.kernel.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import syzdiff.kernel.crash.ReportParser;

/**
 * Follows the console during one life of a guest, in bounded memory however much it prints. It
 * keeps the recent lines; once a report starts it keeps those and the report. Thread-safe.
 */
public final class ConsoleMonitor {
  /** Context for a report. */
  static final int MAX_BEFORE = 128 << 10;

  /** Enough for a lockdep report with a dump of every task. A longer one counts as ended. */
  static final int MAX_REPORT = 512 << 10;

  /** The kernel's own lines are at most 1024 bytes. Longer ones are broken up. */
  static final int MAX_LINE = 4096;

  /** A flood must not hold the caller for ever. A pipe holds much less than this. */
  private static final int MAX_PER_POLL = 1 << 20;

  private final InputStream console;
  private final ReportParser parser;
  private final Consumer<String> echo;
  private final ReentrantLock lock = new ReentrantLock();
  private final byte[] chunk = new byte[16 << 10];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private final StringBuilder text = new StringBuilder();
  private int reportStart;
  private String firstLine = "";
  private volatile boolean reportStarted;
  private volatile boolean reportEnded;

  /**
   * @param echo gets each line
   */
  public ConsoleMonitor(InputStream console, ReportParser parser, Consumer<String> echo) {
    this.console = console;
    this.parser = parser;
    this.echo = echo;
  }

  /** Takes in what has been printed so far, without waiting, and says whether there was any. */
  public boolean poll() {
    int total = 0;
    lock.lock();
    try {
      while (total < MAX_PER_POLL && console.available() > 0) {
        int count = console.read(chunk, 0, Math.min(chunk.length, console.available()));
        if (count <= 0) {
          break;
        }
        take(count);
        total += count;
      }
    } catch (IOException e) {
      // The VM is gone, which its owner learns from the agent's link.
    } finally {
      lock.unlock();
    }
    return total > 0;
  }

  public boolean reportStarted() {
    return reportStarted;
  }

  public boolean reportEnded() {
    return reportEnded;
  }

  /** Goes on watching, after what looked like a report has turned out to be none. */
  public void dismissReport() {
    lock.lock();
    try {
      // Its lines go, or they could join later ones to make a report.
      text.setLength(reportStart);
      reportStarted = false;
      reportEnded = false;
    } finally {
      lock.unlock();
    }
  }

  /** What is kept, with the unfinished last line. */
  public String text() {
    lock.lock();
    try {
      return text + line.toString(UTF_8);
    } finally {
      lock.unlock();
    }
  }

  private void take(int count) {
    for (int i = 0; i < count; i++) {
      byte next = chunk[i];
      if (next != '\n' && next != '\r') {
        line.write(next);
      }
      if (next == '\n' || line.size() == MAX_LINE) {
        takeLine(line.toString(UTF_8));
        line.reset();
      }
    }
  }

  private void takeLine(String complete) {
    echo.accept(complete);
    if (reportStarted) {
      boolean full = text.length() - reportStart > MAX_REPORT;
      if (!full) {
        text.append(complete).append('\n');
      }
      if (full || parser.endsReport(firstLine, complete)) {
        reportEnded = true;
      }
      return;
    }
    if (parser.startsReport(complete)) {
      reportStart = text.length();
      firstLine = complete;
      reportStarted = true;
    } else if (text.length() > 2 * MAX_BEFORE) {
      text.delete(0, text.indexOf("\n", MAX_BEFORE) + 1);
    }
    text.append(complete).append('\n');
  }
}
