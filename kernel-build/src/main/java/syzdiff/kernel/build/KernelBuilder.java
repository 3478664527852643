package syzdiff.kernel.build;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import syzdiff.kernel.build.BuildProgress.Stage;
import syzdiff.kernel.cache.CacheLock;
import syzdiff.kernel.cache.FileDigests;
import syzdiff.kernel.cache.Shelf;
import syzdiff.patchfocus.series.Patch;
import syzdiff.prog.error.UserException;

/** Builds kernels, or finds them in a cache that threads and processes may share. */
public final class KernelBuilder {
  /** Marks a folder as a cache, for backup tools and for copying a tree that holds it. */
  static final String CACHE_TAG = "CACHEDIR.TAG";

  /** At about 200 MB each. Far more than one run needs, so a kernel in use is not the oldest. */
  private static final int KERNELS = 32;

  /** Source paths that keep their work trees and objects, at 3 GB or more each. */
  private static final int WORKSHOPS = 3;

  private final Path cacheDir;
  private final Consumer<BuildProgress> progress;

  /**
   * A builder that keeps its files in the subfolder {@code kernels} of {@code cacheDir}.
   *
   * @param progress called from any thread, one call at a time
   */
  public KernelBuilder(Path cacheDir, Consumer<BuildProgress> progress) {
    this.cacheDir = cacheDir;
    this.progress = progress;
  }

  /**
   * The kernel, from the cache if it is there.
   *
   * @throws BuildException if the kernel's build fails
   * @throws UserException if a patch does not apply, a tool is missing or the disk is full
   */
  public BuiltKernel build(BuildSpec spec) throws InterruptedException {
    Toolchain.require(spec.compiler(), Toolchain.searchPath());
    try {
      String sourceId = Sources.identity(spec.source(), new FileDigests(cacheDir));
      String compiler = Toolchain.version(spec.compiler());
      String key = key(spec, sourceId, compiler);
      Shelf kernels = kernels();
      Optional<Path> cached = kernels.use(key);
      Path entry =
          cached.isPresent()
              ? cached.get()
              : inWorkshop(spec, sourceId, workshop -> buildOnce(workshop, kernels, key, compiler));
      return new BuiltKernel(entry, entry.resolve(Workshop.SOURCE));
    } catch (IOException | UncheckedIOException e) {
      throw machineFault(spec, e);
    }
  }

  /**
   * Turns on the options that the files changed by {@code patches} need, with their dependencies.
   * Build both kernels with the config that this returns. It compiles no kernel.
   *
   * @param patches at least one
   */
  public FittedConfig fit(BuildSpec base, List<Patch> patches) throws InterruptedException {
    Toolchain.require(base.compiler(), Toolchain.searchPath());
    try {
      String sourceId = Sources.identity(base.source(), new FileDigests(cacheDir));
      ConfigFitter fitter = new ConfigFitter(base.kconfig(), patches);
      Optional<Path> built = kernels().use(key(base, sourceId, Toolchain.version(base.compiler())));
      if (built.isPresent() && fitter.isSatisfiedBy(built.get())) {
        return new FittedConfig(base.kconfig(), List.of(), List.of());
      }
      return inWorkshop(base.plus(patches), sourceId, workshop -> fitter.fit(workshop.trial()));
    } catch (IOException | UncheckedIOException e) {
      throw machineFault(base, e);
    }
  }

  private static String key(BuildSpec spec, String sourceId, String compiler) {
    return Keys.of(spec.patches(), sourceId, spec.kconfig().text(), compiler);
  }

  private Shelf kernels() throws IOException {
    return new Shelf(root().resolve("built"), KERNELS);
  }

  private static Path buildOnce(Workshop workshop, Shelf kernels, String key, String compiler)
      throws IOException, InterruptedException {
    // Whoever held the lock may have been building the same kernel.
    Optional<Path> cached = kernels.use(key);
    if (cached.isPresent()) {
      return cached.get();
    }
    Path entry = kernels.put(key, workshop.build(compiler));
    kernels.evict(workshop.bin());
    return entry;
  }

  private interface Job<T> {
    T run(Workshop workshop) throws IOException, InterruptedException;
  }

  private <T> T inWorkshop(BuildSpec spec, String sourceId, Job<T> job)
      throws IOException, InterruptedException {
    Shelf workshops = new Shelf(root().resolve("work"), WORKSHOPS);
    String name = Keys.of(spec.source().path().toRealPath().toString());
    Path home = Files.createDirectories(workshops.folder()).resolve(name);
    Runnable onWait = () -> progress.accept(BuildProgress.at(Stage.WAITING));
    try (CacheLock unused = CacheLock.acquire(lockOf(home), onWait);
        Workshop workshop = new Workshop(home, spec, sourceId, progress)) {
      T result = job.run(workshop);
      for (Path old : workshops.surplus()) {
        Optional<CacheLock> idle = CacheLock.tryAcquire(lockOf(old));
        if (idle.isPresent()) {
          try (CacheLock unusedToo = idle.get()) {
            Shelf.discard(old, workshop.bin());
          }
        }
      }
      return result;
    }
  }

  private static Path lockOf(Path workshop) {
    return workshop.resolveSibling(workshop.getFileName() + ".lock");
  }

  private Path root() throws IOException {
    Path root = Files.createDirectories(cacheDir.resolve("kernels")).toRealPath();
    if (!root.toString().matches("[^\\s:$#%'\"\\\\;&|()<>*?`]+")) {
      throw new UserException(
          "Kbuild cannot work in %s. Set SYZ_DIFF_CACHE to a path with no spaces or punctuation."
              .formatted(root));
    }
    if (!Files.exists(root.resolve(CACHE_TAG))) {
      Files.writeString(root.resolve(CACHE_TAG), "Signature: 8a477f597d28d172789f06886806bc55\n");
    }
    return root;
  }

  private UserException machineFault(BuildSpec spec, Exception e) {
    return new UserException(
        "cannot build %s in %s: %s. Check the space and permissions there, or set SYZ_DIFF_CACHE."
            .formatted(spec.source().description(), cacheDir, e),
        e);
  }
}
