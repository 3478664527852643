package syzdiff.prog.program;

/**
 * How a call is run.
 *
 * @param failNth fail the call's Nth fault point, counted from 1; 0 for none
 * @param async go on to the next call without waiting
 * @param rerun how many more times to make the call
 */
public record CallProperties(int failNth, boolean async, int rerun) {
  public static final CallProperties NONE = new CallProperties(0, false, 0);

  public CallProperties withFailNth(int nth) {
    return new CallProperties(nth, async, rerun);
  }

  public CallProperties withAsync(boolean newAsync) {
    return new CallProperties(failNth, newAsync, rerun);
  }

  public CallProperties withRerun(int times) {
    return new CallProperties(failNth, async, times);
  }
}
