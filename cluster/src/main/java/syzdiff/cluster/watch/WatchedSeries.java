package syzdiff.cluster.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import syzdiff.cluster.job.Job;

/**
 * A whole series, and how far it has come.
 *
 * @param key the same whenever these mails are seen
 * @param subject untrusted text
 * @param patchIds Patchwork's id of each patch, by its Message-Id; empty for another feed
 * @param prerequisites whether it names patches that have to be applied first
 * @param review null until its base is chosen
 * @param feedback null until its outcome is known
 */
record WatchedSeries(
    String key,
    String subject,
    long arrivedMillis,
    Map<String, Long> patchIds,
    boolean prerequisites,
    @Nullable Assignment review,
    @Nullable Feedback feedback) {

  /**
   * The job that reviews it. Trees move on, so this is stored before the job is started.
   *
   * @param messageIds of the patches that are reviewed, in order
   * @param statedBase whether the base is that of its {@code base-commit:} line
   * @param starts how often the job has been started for this series
   */
  record Assignment(Job job, List<String> messageIds, boolean statedBase, int starts) {
    Assignment started() {
      return new Assignment(job, messageIds, statedBase, starts + 1);
    }
  }

  static String keyOf(List<String> messageIds) {
    Hasher hasher = Hashing.sha256().newHasher();
    messageIds.stream().sorted().forEach(id -> hasher.putString(id + "\n", UTF_8));
    return hasher.hash().toString().substring(0, 32);
  }

  WatchedSeries with(Assignment assignment) {
    return new WatchedSeries(
        key, subject, arrivedMillis, patchIds, prerequisites, assignment, feedback);
  }

  WatchedSeries with(Feedback last) {
    return new WatchedSeries(key, subject, arrivedMillis, patchIds, prerequisites, review, last);
  }
}
