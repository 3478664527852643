package syzdiff.kernel.cache;

import java.nio.file.Path;
import java.util.Map;

/** Finds the user's cache folder. Everything in it can be deleted and is then made again. */
public final class Caches {
  private Caches() {}

  /** $SYZ_DIFF_CACHE, else $XDG_CACHE_HOME/syz-diff, else ~/.cache/syz-diff. May not exist yet. */
  public static Path root() {
    return root(System.getenv());
  }

  static Path root(Map<String, String> environment) {
    String own = environment.getOrDefault("SYZ_DIFF_CACHE", "");
    if (!own.isEmpty()) {
      return Path.of(own).toAbsolutePath();
    }
    // The XDG specification has relative paths ignored.
    String xdg = environment.getOrDefault("XDG_CACHE_HOME", "");
    if (xdg.startsWith("/")) {
      return Path.of(xdg, "syz-diff");
    }
    String home = environment.getOrDefault("HOME", "");
    return Path.of(home.startsWith("/") ? home : System.getProperty("user.home"))
        .resolve(".cache/syz-diff");
  }
}
