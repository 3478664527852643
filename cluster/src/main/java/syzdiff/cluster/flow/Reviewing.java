package syzdiff.cluster.flow;

import io.temporal.activity.ActivityInterface;
import java.util.List;
import syzdiff.cluster.job.Job;

/** The long activity. It has a task queue of its own, so that it never holds up the short ones. */
@ActivityInterface
public interface Reviewing {
  /**
   * One share of a job's fuzzing.
   *
   * @param number counted from 1
   * @param retest the ids of the jobs whose reproducers it runs first
   */
  record Shard(Job job, String run, int number, long seed, List<String> retest) {}

  /**
   * Returns the name of the attempt's folder once a review has reached any verdict but {@code
   * error}, or has found that the series does not apply. All else is a failure, and is tried again.
   */
  String fuzz(Shard shard);

  static String queue(String ofWorkflows) {
    return ofWorkflows + "/reviews";
  }
}
