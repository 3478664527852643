package syzdiff.cluster.tree;

import syzdiff.prog.api.Internal;

/** What the search for a series' base has found. */
@Internal
public sealed interface SeriesBase {
  /** The commit of its {@code base-commit:} line. */
  @Internal
  record Stated(String commit) implements SeriesBase {}

  /**
   * A commit that it applies to, but that its author may not have meant.
   *
   * @param why a phrase that says how it was chosen
   */
  @Internal
  record Guessed(String commit, String why) implements SeriesBase {}

  /**
   * It applies nowhere.
   *
   * @param why a sentence with untrusted text
   */
  @Internal
  record NotFound(String why) implements SeriesBase {}
}
