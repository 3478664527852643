package syzdiff.patchfocus.series;

import java.util.List;

/**
 * One patch of a series. The mail fields are untrusted text, and empty where the input has none.
 *
 * @param subject with its {@code [PATCH 2/3]} tag; for a bare diff, the file's name
 * @param messageId with its angle brackets
 * @param recipients the bare addresses in its To and Cc headers
 * @param diff in git's form with {@code a/} and {@code b/} prefixes, ready for {@code patch -p1}
 * @param behaviourChanges the values of its {@code Behaviour-change:} trailers
 */
public record Patch(
    String subject,
    String author,
    String messageId,
    byte[] diff,
    List<FileChange> files,
    List<String> behaviourChanges,
    List<String> recipients) {
  public Patch {
    files = List.copyOf(files);
    behaviourChanges = List.copyOf(behaviourChanges);
    recipients = List.copyOf(recipients);
  }

  /** With no trailer, and mailed to nobody. */
  public Patch(
      String subject, String author, String messageId, byte[] diff, List<FileChange> files) {
    this(subject, author, messageId, diff, files, List.of(), List.of());
  }

  /** The subject without its leading tags. */
  public String title() {
    return Subject.parse(subject).title();
  }
}
