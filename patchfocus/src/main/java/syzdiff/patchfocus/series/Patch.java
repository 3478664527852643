package syzdiff.patchfocus.series;

import java.util.List;

/**
 * One patch of a series. The mail fields are untrusted text, and empty where the input has none.
 *
 * @param subject with its {@code [PATCH 2/3]} tag; for a bare diff, the file's name
 * @param messageId with its angle brackets
 * @param diff in git's form with {@code a/} and {@code b/} prefixes, ready for {@code patch -p1}
 */
public record Patch(
    String subject, String author, String messageId, byte[] diff, List<FileChange> files) {
  public Patch {
    files = List.copyOf(files);
  }

  /** The subject without its leading tags. */
  public String title() {
    return Subject.parse(subject).title();
  }
}
