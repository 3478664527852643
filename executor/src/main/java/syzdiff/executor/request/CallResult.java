package syzdiff.executor.request;

import java.util.List;

/**
 * What one call did. A coverage point is the address that KCOV reports (the one after the call to
 * {@code __sanitizer_cov_trace_pc}), as linked in vmlinux. The arrays hold no duplicates and are
 * never modified.
 *
 * @param blocked the program went on without waiting for this call
 * @param errno zero on success
 * @param signal hashes of the edges taken
 * @param watched the coverage points hit, among those that the host asked to watch
 * @param data what a successful call wrote, if {@link RunOptions#data} asked for it
 */
public record CallResult(
    State state,
    boolean blocked,
    boolean faultInjected,
    int errno,
    long value,
    int[] signal,
    long[] coverage,
    long[] watched,
    List<Comparison> comparisons,
    byte[] data) {

  private static final byte[] NO_DATA = {};

  public static final CallResult NOT_RUN = plain(State.NOT_RUN, 0, 0);

  /** With no data. */
  public CallResult(
      State state,
      boolean blocked,
      boolean faultInjected,
      int errno,
      long value,
      int[] signal,
      long[] coverage,
      long[] watched,
      List<Comparison> comparisons) {
    this(
        state,
        blocked,
        faultInjected,
        errno,
        value,
        signal,
        coverage,
        watched,
        comparisons,
        NO_DATA);
  }

  /** How far the call got. */
  public enum State {
    NOT_RUN,
    UNFINISHED,
    FINISHED
  }

  /** A result with no feedback attached. */
  public static CallResult plain(State state, int errno, long value) {
    return new CallResult(
        state, false, false, errno, value, new int[0], new long[0], new long[0], List.of());
  }

  /** The outcome alone, which is far smaller. */
  public CallResult withoutFeedback() {
    return new CallResult(
        state,
        blocked,
        faultInjected,
        errno,
        value,
        NOT_RUN.signal,
        NOT_RUN.coverage,
        NOT_RUN.watched,
        List.of());
  }

  public boolean succeeded() {
    return state == State.FINISHED && errno == 0;
  }
}
