package syzdiff.patchfocus.focus;

import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.SourceTree;

/** Equal binaries clear a patch only if one of them was really built with it and the other not. */
final class StaleBuild {
  private StaleBuild() {}

  /** Why the equal binaries may be a mistake of the set-up, or null. */
  static @Nullable String doubt(
      Series series, SourceTree tree, KernelFiles files, KernelBinary patched, KernelBinary base) {
    if (patched.buildId().isPresent() && patched.buildId().equals(base.buildId())) {
      return "they are the same build. Build one kernel with the patch and one without";
    }
    long built = files.vmlinux().toFile().lastModified();
    return series.changedLines().keySet().stream()
        .filter(path -> tree.root().resolve(path).toFile().lastModified() > built)
        .findFirst()
        .map(path -> path + " is newer than " + files.vmlinux() + ". Build that kernel again")
        .orElse(null);
  }
}
