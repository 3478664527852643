package syzdiff.kernel.modules;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import syzdiff.kernel.cache.FileDigests;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.config.VmConfig;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * Makes modules part of a kernel under test. Its config gets another build directory, in the cache,
 * with links to all that the user's has and with {@link LinkedModules} beside vmlinux.
 */
@Internal
public record KernelModules(Path cache) {
  /** A run uses two, and several runs may share the cache. */
  private static final int KEPT = 32;

  /** The names of the modules that any of these kernels builds from these files. */
  public static Set<String> builtFrom(Collection<String> files, List<KernelConfig> kernels) {
    Set<String> names = new TreeSet<>();
    kernels.forEach(kernel -> names.addAll(new ModuleIndex(kernel.kernelObj()).builtFrom(files)));
    return names;
  }

  /** Modules travel in the initramfs, which only such a guest has. */
  public static boolean canLoad(KernelConfig config) {
    return config.vm() instanceof VmConfig.Qemu qemu && qemu.disk().isEmpty();
  }

  /** As {@link #load}, but each of the modules must be there. */
  public KernelConfig loadAll(KernelConfig config, Collection<String> names) {
    for (String name : names) {
      if (!canLoad(config)) {
        throw new UserException(config.file() + ": modules need type qemu with no image.");
      } else if (!new ModuleIndex(config.kernelObj()).has(name)) {
        throw new UserException(
            "%s lists no module %s. Run 'make modules' for that kernel."
                .formatted(config.kernelObj().resolve("modules.order"), name));
      }
    }
    return load(config, names);
  }

  /** The config of a kernel that loads those of these modules that it has, and what they need. */
  public KernelConfig load(KernelConfig config, Collection<String> names) {
    if (names.isEmpty()) {
      return config;
    }
    SequencedMap<String, Path> modules =
        new ModuleIndex(config.kernelObj()).withDependencies(names);
    try {
      return modules.isEmpty() ? config : config.withKernelObj(buildDirectory(config, modules));
    } catch (IOException e) {
      throw new UserException(
          "cannot prepare the modules of %s: %s".formatted(config.kernelObj(), e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserException("interrupted while linking the modules of " + config.kernelObj(), e);
    }
  }

  /** The SHA-256 of vmlinux. With modules, a hash that changes with them too. */
  public String digest(KernelConfig config) throws IOException {
    LinkedModules modules = LinkedModules.beside(config.vmlinux());
    return digest(config.vmlinux(), modules.names().stream().map(modules::original).toList());
  }

  private String digest(Path vmlinux, Collection<Path> modules) throws IOException {
    FileDigests digests = new FileDigests(cache);
    String digest = digests.sha256(vmlinux);
    for (Path module : modules) {
      digest = Hashing.sha256().hashString(digest + digests.sha256(module), UTF_8).toString();
    }
    return digest;
  }

  private Path buildDirectory(KernelConfig config, SequencedMap<String, Path> modules)
      throws IOException, InterruptedException {
    List<Path> entries;
    try (Stream<Path> listed = Files.list(config.kernelObj())) {
      entries = listed.sorted().toList();
    }
    Hasher key = Hashing.sha256().newHasher();
    key.putString(entries + digest(config.vmlinux(), modules.values()), UTF_8);
    String name = key.hash().toString().substring(0, 32);
    Path root = Files.createDirectories(cache.resolve("modules"));
    Shelf shelf = new Shelf(root.resolve("linked"), KEPT);
    Optional<Path> known = shelf.use(name);
    if (known.isPresent()) {
      return known.get();
    }
    Path partial = Files.createTempDirectory(root, "partial");
    try {
      ModuleLinker.link(
          config.vmlinux(), modules, LinkedModules.beside(partial.resolve("vmlinux")));
      for (Path entry : entries) {
        Files.createSymbolicLink(partial.resolve(config.kernelObj().relativize(entry)), entry);
      }
      Path finished = shelf.put(name, partial);
      shelf.evict(partial);
      return finished;
    } finally {
      Shelf.delete(partial);
    }
  }
}
