package syzdiff.cluster.flow;

import io.grpc.StatusRuntimeException;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.enums.v1.PendingActivityState;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.api.workflow.v1.PendingActivityInfo;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionRequest;
import io.temporal.api.workflowservice.v1.DescribeWorkflowExecutionResponse;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import java.util.List;
import java.util.Optional;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.prog.error.UserException;

/** Starts, follows and stops jobs through a Temporal server. */
public final class Jobs {
  private final WorkflowClient client;

  public Jobs(WorkflowClient client) {
    this.client = client;
  }

  /** Returns false if the job is under way already. */
  public boolean start(Job job, boolean again) {
    WorkflowOptions options =
        WorkflowOptions.newBuilder()
            .setWorkflowId(job.id())
            .setTaskQueue(job.queue())
            .setWorkflowTaskTimeout(SeriesFlow.SILENCE)
            .build();
    try {
      WorkflowClient.start(
          client.newWorkflowStub(SeriesWorkflow.class, options)::review, job, again);
      return true;
    } catch (WorkflowExecutionAlreadyStarted e) {
      return false;
    }
  }

  public Entry await(String id) {
    try {
      return client.newUntypedWorkflowStub(id).getResult(Entry.class);
    } catch (WorkflowFailedException e) {
      throw new UserException("job " + id + " failed: " + SeriesFlow.explain(e), e);
    }
  }

  /** Why a job that is not under way has left no result. */
  public String loss(String id) {
    try {
      client.newUntypedWorkflowStub(id).getResult(Entry.class);
      return "its result is not in this storage";
    } catch (WorkflowNotFoundException e) {
      return "this server does not know it";
    } catch (WorkflowFailedException e) {
      return SeriesFlow.explain(e);
    }
  }

  /** Returns false if the job is not under way. */
  public boolean cancel(String id) {
    if (progress(id).isEmpty()) {
      return false;
    }
    client.newUntypedWorkflowStub(id).cancel();
    return true;
  }

  /** Tells a job, if it is under way, that a newer version has come. Returns whether it was. */
  public boolean supersede(String id, String newer) {
    try {
      client.newWorkflowStub(SeriesWorkflow.class, id).supersede(newer);
      return true;
    } catch (WorkflowNotFoundException ended) {
      return false;
    }
  }

  /** A line for each step that is being worked on; empty if the job is not under way. */
  public Optional<List<String>> progress(String id) {
    DescribeWorkflowExecutionResponse state;
    try {
      state =
          client
              .getWorkflowServiceStubs()
              .blockingStub()
              .describeWorkflowExecution(
                  DescribeWorkflowExecutionRequest.newBuilder()
                      .setNamespace(client.getOptions().getNamespace())
                      .setExecution(WorkflowExecution.newBuilder().setWorkflowId(id))
                      .build());
    } catch (StatusRuntimeException e) {
      if (e.getStatus().getCode() == io.grpc.Status.Code.NOT_FOUND) {
        return Optional.empty();
      }
      throw e;
    }
    return state.getWorkflowExecutionInfo().getStatus()
            == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING
        ? Optional.of(state.getPendingActivitiesList().stream().map(this::describe).toList())
        : Optional.empty();
  }

  private String describe(PendingActivityInfo step) {
    String what = "waiting for a free worker";
    if (step.getState() != PendingActivityState.PENDING_ACTIVITY_STATE_SCHEDULED) {
      what = "on " + step.getLastWorkerIdentity();
      if (step.getHeartbeatDetails().getPayloadsCount() > 0) {
        what +=
            ", "
                + client
                    .getOptions()
                    .getDataConverter()
                    .fromPayload(
                        step.getHeartbeatDetails().getPayloads(0), String.class, String.class);
      }
    }
    String before =
        step.hasLastFailure() ? "; the last try failed: " + step.getLastFailure().getMessage() : "";
    return "%s, try %d: %s%s"
        .formatted(step.getActivityType().getName(), step.getAttempt(), what, before);
  }
}
