package syzdiff.cluster.flow;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.temporal.testing.WorkflowReplayer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker that is upgraded takes over the jobs that the released workflow began. */
class ReplayTest {
  @ParameterizedTest
  @ValueSource(strings = {"released-two-shards.json", "released-superseded.json"})
  void aHistoryOfTheReleasedWorkflowReplays(String history) {
    assertThatCode(() ->
            WorkflowReplayer.replayWorkflowExecutionFromResource(
                "syzdiff/cluster/flow/" + history, SeriesFlow.class))
        .doesNotThrowAnyException();
  }
}
