package syzdiff.cluster.flow;

import io.temporal.activity.ActivityInterface;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.cluster.job.State;

/** The short activities. Each can be done twice with no harm. */
@ActivityInterface
public interface Bookkeeping {
  /**
   * How the shards ended.
   *
   * @param complete the attempts that reached a verdict, at most one for each shard
   * @param failure why another shard has none; null if all have
   * @param otherwise the job's state if there is a failure and no proven regression
   */
  record Ending(List<String> complete, @Nullable String failure, State otherwise) {}

  /** Records that a job is running. If it is settled already, that entry is returned instead. */
  Entry open(Entry running, boolean again);

  /** Stops the earlier versions of a series, waits for their results, and returns their ids. */
  List<String> retire(Job job);

  /** Merges what the shards have stored, and stores the report. */
  Entry merge(Entry running, Ending ending);

  /** Makes an entry the job's state, and puts it on the index page. */
  void publish(Entry entry);
}
