package syzdiff.patchfocus.series;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one patch does to one file. Paths are relative to the tree and never leave it.
 *
 * @param oldPath null for a new file
 * @param newPath null for a deleted file
 * @param copy whether the old file stays, when the paths differ
 */
public record FileChange(
    @Nullable String oldPath,
    @Nullable String newPath,
    boolean copy,
    boolean binary,
    List<Hunk> hunks) {
  public FileChange {
    hunks = List.copyOf(hunks);
  }

  /** The path after the change; for a deleted file, the one it had. */
  public String path() {
    return newPath != null ? newPath : Objects.requireNonNull(oldPath);
  }
}
