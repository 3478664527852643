package syzdiff.kernel.build;

import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** A patch does not apply to the source. Another try would end alike. */
@Internal
public final class PatchRejectedException extends UserException {
  private static final long serialVersionUID = 1;

  private final String subject;

  PatchRejectedException(String subject, String why) {
    super(
        "the patch \"%s\" does not apply: %s. Rebase it, or pass the source that it was made for."
            .formatted(subject, why));
    this.subject = subject;
  }

  /** That of the patch. Untrusted text. */
  public String subject() {
    return subject;
  }
}
