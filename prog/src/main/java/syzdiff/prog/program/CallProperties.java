package syzdiff.prog.program;

import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/**
 * How a call is run.
 *
 * @param failNth fail the call's Nth fault point, counted from 1; 0 for none
 * @param async go on to the next call without waiting
 * @param rerun how many more times to make the call
 * @param preemption go on to the next call once this one has been stopped there
 */
public record CallProperties(
    int failNth, boolean async, int rerun, @Nullable Preemption preemption) {
  public static final CallProperties NONE = new CallProperties(0, false, 0);

  public CallProperties(int failNth, boolean async, int rerun) {
    this(failNth, async, rerun, null);
  }

  public CallProperties withFailNth(int nth) {
    return new CallProperties(nth, async, rerun, preemption);
  }

  public CallProperties withAsync(boolean newAsync) {
    return new CallProperties(failNth, newAsync, rerun, preemption);
  }

  public CallProperties withRerun(int times) {
    return new CallProperties(failNth, async, times, preemption);
  }

  @Internal
  public CallProperties withPreemption(@Nullable Preemption place) {
    return new CallProperties(failNth, async, rerun, place);
  }
}
