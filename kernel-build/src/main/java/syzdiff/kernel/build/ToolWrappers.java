package syzdiff.kernel.build;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.cache.Shelf;
import syzdiff.prog.error.UserException;

/**
 * Small scripts that make Kbuild's tools quicker. They come first in PATH under the tools' own
 * names, as Kbuild would rebuild whatever has another command. Only the linker's changes the
 * kernel's code, and only if the tree has the {@link FakeDeviceHelper}.
 */
final class ToolWrappers {
  private final Path folder;
  private final Optional<Path> ccache;

  /**
   * @param folder is replaced
   * @param ccache the folder for ccache to use, if it is to be used
   */
  ToolWrappers(Path folder, BuildTools tools, Optional<Path> ccache) throws IOException {
    String compiler = tools.program();
    this.folder = folder;
    this.ccache = ccache;
    Shelf.delete(folder);
    Files.createDirectories(folder);
    if (!tools.linker().contains("/")) {
      install("ld.sh", tools.linker());
    }
    install("gzip.sh", "gzip");
    if (ccache.isPresent()) {
      if (compiler.contains("/")) {
        throw new UserException(
            "-ccache needs a compiler in PATH. Add the folder of %s to it, and give the name alone."
                .formatted(compiler));
      }
      install("ccache.sh", compiler);
    }
  }

  /** The start of a command that runs with the wrappers. */
  List<String> environment() {
    List<String> command = new ArrayList<>(List.of("env", "PATH=" + folder + ":" + Command.PATH));
    ccache.ifPresent(cache -> command.add("CCACHE_DIR=" + cache));
    return command;
  }

  /** An argument that keeps make from descending into any folder but these. */
  String onlyInto(Collection<String> folders) throws IOException {
    Files.write(folder.resolve("folders"), folders);
    return "MAKE=" + install("descend.sh", "descend");
  }

  private Path install(String script, String name) throws IOException {
    Path file = folder.resolve(name);
    Files.write(file, Resources.toByteArray(Resources.getResource(ToolWrappers.class, script)));
    return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }
}
