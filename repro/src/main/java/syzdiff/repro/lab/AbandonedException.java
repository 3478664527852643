package syzdiff.repro.lab;

/** An experiment cannot go on, or no longer needs to. Nothing follows from it about a kernel. */
public final class AbandonedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The reason is a clause in lower case, to go into a finding's sentence. */
  public AbandonedException(String reason) {
    super(reason, null, false, false);
  }

  public String reason() {
    return String.valueOf(getMessage());
  }
}
