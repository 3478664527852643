package syzdiff.app.cli;

import static syzdiff.app.cli.InterfaceKernel.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The interface kernel, as it would be with testdata/modules in its tree. Only those modules are
 * built; the rest of the tree and of the build directory are links.
 */
final class ModularKernel {
  static final Path SOURCES = Invocation.TESTDATA.resolve("modules");
  static final String FOLDER = "drivers/misc/tally";

  private ModularKernel() {}

  /** Builds it under {@code root} with these patches, and returns its config. */
  static Path build(Path root, String... patches) throws IOException, InterruptedException {
    Path shared = InterfaceKernel.objects();
    Path sharedTree = shared.resolve("source").toRealPath();
    Path tree = root.resolve("linux");
    Path obj = root.resolve("obj");
    linkAround(sharedTree, tree);
    linkAround(shared, obj);
    run(root, "cp", "-r", SOURCES, tree.resolve(FOLDER));
    for (String patch : patches) {
      run(tree, "patch", "-p1", "-i", SOURCES.resolve(patch));
    }

    Path folder = obj.resolve(FOLDER);
    run(root, "cp", "-r", tree.resolve(FOLDER), folder);
    String asInTree = "KCFLAGS=-fdebug-prefix-map=" + folder + "=" + sharedTree.resolve(FOLDER);
    run(shared, "make", "-s", "M=" + folder, asInTree, "modules");
    // Kbuild's lists have absolute paths for an external module, and relative ones in a tree.
    for (String list : List.of("modules.order", "tally-device.mod", "tally_sum.mod")) {
      Path file = folder.resolve(list);
      Files.writeString(file, Files.readString(file).replace(obj + "/", ""));
    }
    Files.delete(obj.resolve("modules.order"));
    Files.writeString(
        obj.resolve("modules.order"),
        Files.readString(shared.resolve("modules.order"))
            + Files.readString(folder.resolve("modules.order")));
    return Files.writeString(
        root.resolve("kernel.cfg"),
        "{\"kernel_obj\": \"%s\", \"kernel_src\": \"%s\"}".formatted(obj, tree));
  }

  /** Makes the folders above {@link #FOLDER}, and links to everything else in them. */
  private static void linkAround(Path original, Path copy) throws IOException {
    for (String folder : List.of("drivers/misc", "drivers", "")) {
      Files.createDirectories(copy.resolve(folder));
      try (Stream<Path> entries = Files.list(original.resolve(folder))) {
        for (Path entry : entries.toList()) {
          Path link = copy.resolve(original.relativize(entry));
          if (!Files.exists(link)) {
            Files.createSymbolicLink(link, entry);
          }
        }
      }
    }
  }
}
