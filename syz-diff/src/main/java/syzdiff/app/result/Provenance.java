package syzdiff.app.result;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What was compared, by what, and when.
 *
 * @param version of syz-diff
 * @param started in ISO 8601
 * @param command the arguments that syz-diff was given
 * @param series null if no patch was given
 */
public record Provenance(
    String version,
    String started,
    List<String> command,
    String workdir,
    @Nullable SeriesInfo series,
    KernelInfo base,
    KernelInfo patched) {

  /**
   * The patches. Mail fields are untrusted text, and empty where the input has none.
   *
   * @param messageId of the mail that a reply threads under
   * @param base what the patches were applied to; empty if the user built the kernels
   */
  public record SeriesInfo(
      String subject, String author, String messageId, String base, List<PatchInfo> patches) {}

  /**
   * One patch.
   *
   * @param sha256 of its normalised diff
   * @param recipients the addresses that it was mailed to
   */
  public record PatchInfo(
      String subject, String messageId, String sha256, String author, List<String> recipients) {
    /** An older result has neither author nor recipients. */
    public PatchInfo {
      author = Objects.requireNonNullElse(author, "");
      recipients = Objects.requireNonNullElse(recipients, List.of());
    }

    public PatchInfo(String subject, String messageId, String sha256) {
      this(subject, messageId, sha256, "", List.of());
    }
  }

  /**
   * One kernel. A field is empty if the run did not get far enough to learn it.
   *
   * @param config the path of its config file
   * @param version as the running kernel gives it
   * @param sha256 of its vmlinux
   */
  public record KernelInfo(String config, String version, String sha256) {
    public static final KernelInfo UNKNOWN = new KernelInfo("", "", "");
  }
}
