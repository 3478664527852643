package syzdiff.prog.text;

import syzdiff.prog.error.UserException;

/** A text is not a program of these descriptions. The message says where and why. */
public final class ProgramSyntaxException extends UserException {
  private static final long serialVersionUID = 1;

  ProgramSyntaxException(String message) {
    super(message);
  }

  /** A log has one of these for each line that is no call, and the message says all. */
  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
