package syzdiff.app.report;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** A request to Patchwork failed. */
@Internal
public final class PatchworkException extends UserException {
  private static final long serialVersionUID = 1;
  private static final int NO_ANSWER = 0;

  private final int status;
  private final @Nullable Duration retryAfter;

  PatchworkException(String message, int status, Optional<Duration> retryAfter) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter.orElse(null);
  }

  /** No answer came, or none that can be read. */
  PatchworkException(String message, Throwable cause) {
    super(message, cause);
    this.status = NO_ANSWER;
    this.retryAfter = null;
  }

  /** Patchwork answers 403 both to an unknown token and to a user who lacks the right. */
  public boolean isForbidden() {
    return status == 401 || status == 403;
  }

  public boolean isNotFound() {
    return status == 404;
  }

  /** Whether the same request may succeed later. */
  boolean mayPass() {
    return status == NO_ANSWER || status == 429 || status >= 500;
  }

  Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }
}
