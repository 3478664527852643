package syzdiff.kernel.heap;

import syzdiff.prog.api.Internal;

/** This kernel's objects cannot be counted, now or later. */
@Internal
public final class UnreadableHeapException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The reason is a clause in lower case, for the user. */
  public UnreadableHeapException(String reason) {
    super(reason, null, false, false);
  }
}
