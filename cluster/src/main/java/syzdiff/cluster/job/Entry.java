package syzdiff.cluster.job;

import com.google.common.base.Ascii;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/**
 * A job's state at one moment.
 *
 * @param run Temporal's id of this execution; a job that is reviewed again gets another
 * @param reason untrusted text
 * @param report whether the run has a merged report
 * @param millis since 1970, by the Temporal server's clock
 */
public record Entry(Job job, String run, State state, String reason, boolean report, long millis) {
  private static final int MAX_REASON = 1000;

  public Entry {
    reason = Ascii.truncate(reason, MAX_REASON, "...");
  }

  public Entry ended(State last, String why, boolean withReport) {
    return new Entry(job, run, last, why, withReport, millis);
  }

  public Entry at(long time) {
    return new Entry(job, run, state, reason, report, time);
  }

  /** To the minute, in UTC. */
  public String when() {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT)
        .format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
  }
}
