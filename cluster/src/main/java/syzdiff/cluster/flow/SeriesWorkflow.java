package syzdiff.cluster.flow;

import io.temporal.workflow.SignalMethod;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;

/** The review of one series. Its workflow id is the job's id. */
@WorkflowInterface
public interface SeriesWorkflow {
  /**
   * @param again review it even if the storage has its verdict
   */
  @WorkflowMethod
  Entry review(Job job, boolean again);

  /** Stops the review in favour of the job with this id. */
  @SignalMethod
  void supersede(String newer);
}
