package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import syzdiff.kernel.kconfig.KernelConfiguration;

/** The kernel's own build system, for one tree and one object folder. */
record Kbuild(Path tree, Path obj, BuildTools compiler, BuildSandbox sandbox) {

  /** Writes .config, and returns it: what Kconfig makes of a whole config. */
  KernelConfiguration configure(KernelConfiguration whole)
      throws IOException, InterruptedException {
    Files.writeString(withoutConfig(), whole.text());
    make(List.of(), List.of("olddefconfig"), line -> {});
    return configuration();
  }

  /** A fragment merged over tinyconfig, or a whole config as it is. */
  KernelConfiguration whole(KernelConfiguration wanted) throws IOException, InterruptedException {
    if (!wanted.fragment()) {
      return wanted;
    }
    withoutConfig();
    make(List.of(), List.of("tinyconfig"), line -> {});
    return configuration().with(wanted.options());
  }

  /** Deletes .config, and returns its path. */
  private Path withoutConfig() throws IOException {
    Path file = Files.createDirectories(obj).resolve(".config");
    Files.deleteIfExists(file);
    return file;
  }

  KernelConfiguration configuration() throws IOException {
    return KernelConfiguration.read(product(".config"));
  }

  /**
   * Builds vmlinux and bzImage.
   *
   * @param stale all that needs compiling, if that is known
   */
  void compile(Optional<StaleObjects> stale, Optional<Path> ccache, Runnable onObject)
      throws IOException, InterruptedException {
    Path folder = obj.resolve(".syz-diff-tools");
    ToolWrappers tools = new ToolWrappers(folder, compiler, ccache);
    Consumer<String> onLine =
        line -> {
          if (line.startsWith("  CC ") || line.startsWith("  AS ")) {
            onObject.run();
          }
        };
    if (!ForcedHeader.install(obj) && stale.isPresent()) {
      FileTime start = Files.getLastModifiedTime(folder);
      make(tools.environment(), List.of(tools.onlyInto(stale.get().folders()), "bzImage"), onLine);
      if (stale.get().rebuiltSince(start)) {
        return;
      }
    }
    make(tools.environment(), List.of("bzImage"), onLine);
  }

  /** A file that make wrote, and not a link by which a Makefile points at one of the user's. */
  Path product(String name) throws IOException {
    Path file = obj.resolve(name);
    if (!Files.isRegularFile(file) || !file.toRealPath().startsWith(obj)) {
      throw new BuildException("error: make succeeded, but wrote no " + name);
    }
    return file;
  }

  private void make(List<String> prefix, List<String> arguments, Consumer<String> onLine)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(prefix);
    command.addAll(
        List.of(
            "make",
            "-C",
            tree.toString(),
            "O=" + obj,
            "ARCH=x86_64",
            "-j" + Runtime.getRuntime().availableProcessors()));
    command.addAll(ForcedHeader.makeArguments());
    command.addAll(compiler.makeArguments());
    command.addAll(arguments);
    Command.Outcome outcome = Command.run(sandbox.confine(command, tree, obj), onLine);
    if (!outcome.succeeded()) {
      throw Toolchain.failure(outcome, outcome.output().replace(tree + "/", ""));
    }
  }
}
