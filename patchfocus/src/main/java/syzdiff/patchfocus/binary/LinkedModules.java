package syzdiff.patchfocus.binary;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import syzdiff.prog.api.Internal;

/**
 * The modules that count as part of a vmlinux. They are in a folder beside it, each linked at an
 * address after its end. A user's build directory has no such folder.
 */
@Internal
public record LinkedModules(Path folder) {
  public static LinkedModules beside(Path vmlinux) {
    return new LinkedModules(vmlinux.resolveSibling("syz-diff-modules"));
  }

  /** The file that has the {@link #names}, one on a line. */
  public Path order() {
    return folder.resolve("order");
  }

  /** Each comes after those that it depends on. */
  public List<String> names() {
    try {
      return Files.exists(order()) ? Files.readAllLines(order()) : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The ELF file with final addresses. */
  public Path linked(String name) {
    return folder.resolve(name + ".elf");
  }

  /** A symbolic link to the module that the user built. */
  public Path original(String name) {
    return folder.resolve(name + ".ko");
  }

  /** The cpio archive that brings the modules into a guest. */
  public Path archive() {
    return folder.resolve("modules.cpio");
  }

  /** Empty if there are no modules. */
  public byte[] archiveBytes() throws IOException {
    return names().isEmpty() ? new byte[0] : Files.readAllBytes(archive());
  }

  public void appendTo(Path initramfs) throws IOException {
    Files.write(initramfs, archiveBytes(), StandardOpenOption.APPEND);
  }
}
