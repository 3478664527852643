package syzdiff.prog.syzlang;

import syzdiff.prog.error.UserException;

/** Descriptions do not compile. The message lists the errors, each with file, line and column. */
public final class DescriptionException extends UserException {
  private static final long serialVersionUID = 1;

  DescriptionException(String message) {
    super(message);
  }
}
