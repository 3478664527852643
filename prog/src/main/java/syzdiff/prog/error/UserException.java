package syzdiff.prog.error;

/** Bad input or a broken set-up. The message says what failed, where, and what to do about it. */
public class UserException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserException(String message) {
    super(message);
  }

  public UserException(String message, Throwable cause) {
    super(message, cause);
  }
}
