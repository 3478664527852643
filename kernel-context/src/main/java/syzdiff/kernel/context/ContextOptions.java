package syzdiff.kernel.context;

import java.nio.file.Path;
import java.util.List;
import syzdiff.kernel.cache.Caches;

/**
 * Choices from the command line that bear on a kernel context.
 *
 * @param debug log every line of the VMs' consoles
 * @param cold use no saved state or machine check from earlier runs
 * @param cacheDirectory where those are kept
 * @param changedFiles the patch's files, far from which the kernel's hooks are trimmed; with none,
 *     it runs as built
 */
public record ContextOptions(
    boolean debug, boolean cold, Path cacheDirectory, List<String> changedFiles) {
  public ContextOptions(boolean debug, boolean cold, Path cacheDirectory) {
    this(debug, cold, cacheDirectory, List.of());
  }

  public ContextOptions(boolean debug, boolean cold) {
    this(debug, cold, Caches.root());
  }
}
