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
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.source.DriverSources;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;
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
  private final boolean ccache;

  /**
   * A builder that keeps its files in the subfolder {@code kernels} of {@code cacheDir}.
   *
   * @param progress called from any thread, one call at a time
   */
  public KernelBuilder(Path cacheDir, Consumer<BuildProgress> progress) {
    this(cacheDir, progress, false);
  }

  private KernelBuilder(Path cacheDir, Consumer<BuildProgress> progress, boolean ccache) {
    this.cacheDir = cacheDir;
    this.progress = progress;
    this.ccache = ccache;
  }

  /** A builder of the same kernels that compiles through ccache. */
  @Internal
  public KernelBuilder withCcache() {
    if (Toolchain.find("ccache", Toolchain.searchPath()).isEmpty()) {
      throw new UserException("ccache is not installed. On Debian: apt-get install ccache");
    }
    return new KernelBuilder(cacheDir, progress, true);
  }

  /**
   * The kernel, from the cache if it is there.
   *
   * @throws BuildException if the kernel's build fails
   * @throws UserException if a patch does not apply, a detector cannot be had, a tool is missing or
   *     the disk is full
   */
  public BuiltKernel build(BuildSpec spec) throws InterruptedException {
    return withCache(
        spec,
        cache -> {
          Optional<Path> cached = cache.find(spec);
          Path entry =
              cached.isPresent()
                  ? cached.get()
                  : inWorkshop(
                      spec, cache.sourceId(), workshop -> buildOnce(workshop, cache, spec));
          return new BuiltKernel(entry, entry.resolve(Workshop.SOURCE));
        });
  }

  /**
   * Builds the kernel even if it is in the cache, to see that this machine still can.
   *
   * @throws BuildException if it cannot
   */
  @Internal
  public void rebuild(BuildSpec spec) throws InterruptedException {
    withCache(
        spec,
        cache -> inWorkshop(spec, cache.sourceId(), workshop -> workshop.build(cache.compiler())));
  }

  /**
   * Throws a {@link UserException} if the patches do not apply to base, before base is built. With
   * base in the cache it does nothing, since the patched build says the same as soon.
   */
  @Internal
  public void requireApplies(BuildSpec base, List<Patch> patches) throws InterruptedException {
    withCache(
        base,
        cache ->
            cache.find(base).isPresent()
                || inWorkshop(
                    base.plus(patches),
                    cache.sourceId(),
                    workshop -> {
                      workshop.tryPatches();
                      return true;
                    }));
  }

  /**
   * Turns on the options that build the files changed by {@code patches} and those that lead there,
   * with their dependencies. Build both kernels with the config that this returns. It compiles no
   * kernel, and prefers a config with a few options too many if base is built with it already.
   *
   * @param patches at least one
   */
  public FittedConfig fit(BuildSpec base, List<Patch> patches) throws InterruptedException {
    return withCache(
        base,
        cache -> {
          ConfigFitter fitter = new ConfigFitter(base.kconfig(), patches);
          for (KernelConfiguration wider : cache.configsThatExtend(base)) {
            Optional<Path> built = cache.find(base.with(wider));
            if (built.isPresent() && fitter.isSatisfiedBy(built.get())) {
              List<String> enabled =
                  wider.options().keySet().stream()
                      .filter(
                          option -> wider.isBuiltIn(option) && !base.kconfig().isBuiltIn(option))
                      .map(option -> "CONFIG_" + option)
                      .toList();
              return new FittedConfig(wider, enabled, List.of());
            }
          }
          return inWorkshop(
              base.plus(patches), cache.sourceId(), workshop -> fitter.fit(workshop.trial()));
        });
  }

  /** The files that register the hardware drivers which the patches change. */
  @Internal
  public List<String> hardwareDrivers(BuildSpec base, List<Patch> patches)
      throws InterruptedException {
    List<String> paths =
        patches.stream()
            .flatMap(patch -> patch.files().stream())
            .map(FileChange::path)
            .filter(DriverSources::mayBeDriver)
            .toList();
    return paths.isEmpty()
        ? List.of()
        : withCache(
            base,
            cache ->
                inWorkshop(
                    base.plus(patches),
                    cache.sourceId(),
                    workshop ->
                        new DriverSources(new SourceTree(workshop.tryPatches())).of(paths)));
  }

  private static Path buildOnce(Workshop workshop, BuiltKernels cache, BuildSpec spec)
      throws IOException, InterruptedException {
    // Whoever held the lock may have been building the same kernel.
    Optional<Path> cached = cache.find(spec);
    return cached.isPresent()
        ? cached.get()
        : cache.put(spec, workshop.build(cache.compiler()), workshop.bin());
  }

  private interface Lookup<T> {
    T run(BuiltKernels cache) throws IOException, InterruptedException;
  }

  private <T> T withCache(BuildSpec spec, Lookup<T> lookup) throws InterruptedException {
    Toolchain.require(spec.tools(), Toolchain.searchPath());
    try {
      return lookup.run(
          new BuiltKernels(
              new Shelf(root().resolve("built"), KERNELS),
              Sources.identity(spec.source(), new FileDigests(cacheDir)),
              Toolchain.version(spec.tools())));
    } catch (IOException | UncheckedIOException e) {
      throw machineFault(spec, e);
    }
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
        Workshop workshop = new Workshop(home, spec, sourceId, ccacheFolder(), progress)) {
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

  private Optional<Path> ccacheFolder() throws IOException {
    return ccache
        ? Optional.of(Files.createDirectories(root().resolve("ccache")))
        : Optional.empty();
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
