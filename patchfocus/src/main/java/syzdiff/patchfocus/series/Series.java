package syzdiff.patchfocus.series;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/**
 * Patches in the order in which they apply.
 *
 * @param subject of the cover letter, or else of the first patch
 * @param author likewise
 * @param messageId likewise: the mail that a reply should thread under; may be empty
 * @param baseCommit the value of a {@code base-commit:} trailer
 * @param notices sentences for the user: what was taken from the input, what was left out and why
 * @param missing the places that the series lacks, such as {@code 2/3}. With any, what is reviewed
 *     is not what was sent. One patch that was passed alone lacks none.
 */
public record Series(
    List<Patch> patches,
    String subject,
    String author,
    String messageId,
    Optional<String> baseCommit,
    List<String> notices,
    List<String> missing) {
  public Series {
    patches = List.copyOf(patches);
    notices = List.copyOf(notices);
    missing = List.copyOf(missing);
  }

  /** A whole series with nothing to remark on. */
  public Series(
      List<Patch> patches,
      String subject,
      String author,
      String messageId,
      Optional<String> baseCommit) {
    this(patches, subject, author, messageId, baseCommit, List.of(), List.of());
  }

  /** A series with no cover letter. */
  public static Series of(List<Patch> patches) {
    Patch first = patches.getFirst();
    return new Series(
        patches, first.subject(), first.author(), first.messageId(), Optional.empty());
  }

  /** The subject without its leading tags. */
  public String title() {
    return Subject.parse(subject).title();
  }

  /** As in {@code [PATCH v2]}; 1 if the subject names none. */
  public int version() {
    return Subject.parse(subject).version();
  }

  /** This series with another base commit, and with further notices. */
  @Internal
  public Series on(String commit, List<String> more) {
    List<String> all = Stream.concat(notices.stream(), more.stream()).toList();
    return new Series(patches, subject, author, messageId, Optional.of(commit), all, missing);
  }

  /** Every change of every patch, in order. */
  public List<FileChange> changes() {
    return patches.stream().flatMap(patch -> patch.files().stream()).toList();
  }

  /**
   * The changed lines by path, numbered as in the file after the last patch. Files that end up
   * deleted, and binary ones, are present with no lines.
   */
  public SortedMap<String, List<ChangedLine>> changedLines() {
    return LineTracker.follow(changes());
  }

  /**
   * This series with each hunk's numbers moved to where it really lies in the patched tree.
   *
   * @throws syzdiff.prog.error.UserException if the tree does not hold the patched text
   */
  public Series locatedIn(Path patchedTree) {
    return new Series(
        new HunkLocator(patchedTree).locate(patches),
        subject,
        author,
        messageId,
        baseCommit,
        notices,
        missing);
  }
}
