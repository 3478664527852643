package syzdiff.executor.request;

/**
 * How to run a program.
 *
 * @param threaded a call that blocks is left behind, and the program goes on in another thread
 * @param fresh the program gets a process, working directory and descriptor table that no earlier
 *     program has used; otherwise the guest may reuse a cleaned process, which is faster
 */
public record RunOptions(Collect collect, boolean threaded, boolean fresh) {
  public static final RunOptions FUZZ = new RunOptions(Collect.NEW_SIGNAL, true, false);
  public static final RunOptions PLAIN = new RunOptions(Collect.NOTHING, true, false);

  public RunOptions withCollect(Collect value) {
    return new RunOptions(value, threaded, fresh);
  }

  public RunOptions withThreaded(boolean value) {
    return new RunOptions(collect, value, fresh);
  }

  public RunOptions withFresh(boolean value) {
    return new RunOptions(collect, threaded, value);
  }
}
