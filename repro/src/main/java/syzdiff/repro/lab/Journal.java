package syzdiff.repro.lab;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps of one investigation, for its {@code repro.log}. Thread-safe. */
public final class Journal {
  private static final Logger log = LoggerFactory.getLogger(Journal.class);

  private final RunClock clock;
  private final String subject;
  private final List<String> lines = new CopyOnWriteArrayList<>();

  public Journal(RunClock clock, String subject) {
    this.clock = clock;
    this.subject = subject;
  }

  public void note(String step) {
    log.debug("{}: {}", subject, step);
    lines.add(String.format(Locale.ROOT, "[%8.2f] %s\n", clock.seconds(), step));
  }

  public String text() {
    return String.join("", lines);
  }
}
