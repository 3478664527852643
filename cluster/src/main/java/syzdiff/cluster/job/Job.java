package syzdiff.cluster.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.util.List;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/**
 * The review of one series. It is small, since Temporal keeps it; the patches are in the storage.
 *
 * @param subject untrusted text, as is the author
 * @param replaces the ids of jobs that the submitter named as earlier versions
 */
public record Job(
    String id,
    String queue,
    String subject,
    String author,
    Lineage lineage,
    List<String> replaces,
    long fuzzMillis,
    int shards) {
  private static final int ID_LENGTH = 16;
  private static final int MAX_TEXT = 300;

  /** The same series with the same options, on the same queue, always gets the same id. */
  public static Job of(
      Series series, String queue, List<String> replaces, Duration time, int shards) {
    Lineage lineage = Lineage.of(series, queue);
    String identity =
        Joiner.on('\n')
            .join(
                Submission.of(series).digest(),
                queue,
                lineage.key(),
                lineage.version(),
                time.toMillis(),
                shards);
    return new Job(
        Hashing.sha256().hashString(identity, UTF_8).toString().substring(0, ID_LENGTH),
        queue,
        Ascii.truncate(series.subject(), MAX_TEXT, "..."),
        Ascii.truncate(series.author(), MAX_TEXT, "..."),
        lineage,
        replaces,
        time.toMillis(),
        shards);
  }

  /** Returns an id that a user typed, if it has the form of one. */
  public static String checkedId(String text) {
    if (!text.matches("[0-9a-f]{" + ID_LENGTH + "}")) {
      throw new UserException(
          "\"%s\" is no job id. An id has %d hex digits; 'status' lists them."
              .formatted(text, ID_LENGTH));
    }
    return text;
  }
}
