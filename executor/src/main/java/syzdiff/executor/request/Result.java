package syzdiff.executor.request;

import java.time.Duration;
import java.util.List;

/**
 * What running a program gave. A crash or a hang is a result like any other.
 *
 * @param calls one for each call of the program if {@link #answered}, else empty
 * @param background coverage from kernel threads that worked for the program
 */
public record Result(
    Outcome outcome, List<CallResult> calls, CallResult background, Duration elapsed) {

  /** How the program ended. */
  public enum Outcome {
    /** It reached its end. Some calls may have been left blocked. */
    COMPLETED,
    /** Its process exited or was killed by a signal on the way. */
    EXITED,
    /** It ran out of time and was killed. */
    TIMED_OUT,
    /** The kernel crashed while it was running. */
    CRASHED,
    /** It has no answer through no known fault of its own: the VM went away, or the run ended. */
    LOST
  }

  public static Result unanswered(Outcome outcome) {
    return new Result(outcome, List.of(), CallResult.NOT_RUN, Duration.ZERO);
  }

  /** Whether the guest answered, so that {@link #calls} is filled in. */
  public boolean answered() {
    return outcome != Outcome.CRASHED && outcome != Outcome.LOST;
  }
}
