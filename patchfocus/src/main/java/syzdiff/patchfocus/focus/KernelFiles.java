package syzdiff.patchfocus.focus;

import java.nio.file.Path;

/**
 * Where one kernel's files are.
 *
 * @param obj the build folder, which holds vmlinux and .config
 * @param src the source tree; it may be absent
 */
public record KernelFiles(Path obj, Path src) {
  public Path vmlinux() {
    return obj.resolve("vmlinux");
  }
}
