package syzdiff.executor.request;

/**
 * How to run a program.
 *
 * @param threaded a call that blocks is left behind, and the program goes on in another thread
 * @param fresh the program gets a process, working directory and descriptor table that no earlier
 *     program has used; otherwise the guest may reuse a cleaned process, which is faster
 * @param data each call reports what it wrote to memory
 * @param poison a byte to fill the kernel's free heap objects with first, or 0
 */
public record RunOptions(
    Collect collect, boolean threaded, boolean fresh, boolean data, int poison) {
  public static final RunOptions FUZZ = new RunOptions(Collect.NEW_SIGNAL, true, false);
  public static final RunOptions PLAIN = new RunOptions(Collect.NOTHING, true, false);

  public RunOptions(Collect collect, boolean threaded, boolean fresh) {
    this(collect, threaded, fresh, false, 0);
  }

  public RunOptions withCollect(Collect value) {
    return new RunOptions(value, threaded, fresh, data, poison);
  }

  public RunOptions withThreaded(boolean value) {
    return new RunOptions(collect, value, fresh, data, poison);
  }

  public RunOptions withFresh(boolean value) {
    return new RunOptions(collect, threaded, value, data, poison);
  }

  public RunOptions withData() {
    return new RunOptions(collect, threaded, fresh, true, poison);
  }

  public RunOptions withPoison(int value) {
    return new RunOptions(collect, threaded, fresh, data, value);
  }
}
