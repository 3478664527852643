package syzdiff.kernel.context;

import java.nio.file.Path;
import syzdiff.kernel.cache.Caches;

/**
 * Choices from the command line that bear on a kernel context.
 *
 * @param debug log every line of the VMs' consoles
 * @param cold use no saved state or machine check from earlier runs
 * @param cacheDirectory where those are kept
 */
public record ContextOptions(boolean debug, boolean cold, Path cacheDirectory) {
  public ContextOptions(boolean debug, boolean cold) {
    this(debug, cold, Caches.root());
  }
}
