package syzdiff.kernel.build;

import com.google.common.base.Stopwatch;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import syzdiff.kernel.build.BuildProgress.Stage;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.kernel.kconfig.RequestedOptions;
import syzdiff.patchfocus.series.Patch;

/**
 * Where all kernels from one source path are built, one at a time. The caller holds its lock.
 *
 * <pre>
 * pristine/ID/  the source as given, never changed; other trees are hard links into it
 * tree/         what make reads: brought to each build's source, touching only what differs
 * active/       the object folder in use, and parked/ the others
 * scratch/      unfinished things, deleted before each job
 * </pre>
 */
final class Workshop implements AutoCloseable {
  static final String SOURCE = "source";

  /** In a built kernel's folder: the config as it was asked for. */
  static final String REQUESTED = "requested.config";

  /** The last file that a build writes. */
  private static final String IMAGE = "arch/x86/boot/bzImage";

  private static final List<String> PRODUCTS = List.of("vmlinux", "System.map", ".config", IMAGE);

  /** Revisions of the source that stay unpacked, at 1.7 GB each. */
  private static final int PRISTINE = 2;

  /** The lean config compiles about this many objects for each option that is on. */
  private static final double OBJECTS_PER_OPTION = 1.8;

  /** The version, the symbol table and the boot code are compiled again for every link. */
  private static final int OBJECTS_PER_LINK = 12;

  private final Path home;
  private final Path scratch;
  private final BuildSpec spec;
  private final String sourceId;
  private final BuildSandbox sandbox;
  private final Optional<Path> ccache;
  private final Consumer<BuildProgress> progress;

  Workshop(
      Path home,
      BuildSpec spec,
      String sourceId,
      Optional<Path> ccache,
      Consumer<BuildProgress> progress)
      throws IOException, InterruptedException {
    this.home = home;
    this.spec = spec;
    this.sourceId = sourceId;
    this.progress = progress;
    this.ccache = ccache;
    BuildSandbox plain = BuildSandbox.probe(spec.tools());
    sandbox = ccache.map(plain::sharing).orElse(plain);
    scratch = home.resolve("scratch");
    Shelf.delete(scratch);
    Files.createDirectories(scratch);
  }

  /** A path for {@link Shelf#evict}. */
  Path bin() {
    return scratch.resolve("bin");
  }

  /** Returns the patched source, or throws a UserException if a patch does not apply. */
  Path tryPatches() throws IOException, InterruptedException {
    return patchedSource(scratch);
  }

  /** Kbuild on the patched source with an empty object folder, for trying out configs. */
  Kbuild trial() throws IOException, InterruptedException {
    Path source = patchedSource(scratch);
    progress.accept(BuildProgress.at(Stage.CONFIGURING));
    return new Kbuild(source, scratch.resolve("obj"), spec.tools(), sandbox);
  }

  /** Builds the kernel, and returns a folder that is ready to become its entry in the cache. */
  Path build(String compilerVersion) throws IOException, InterruptedException {
    Path entry = Files.createDirectory(scratch.resolve("entry"));
    Path source = patchedSource(entry);
    Path tree = home.resolve("tree");
    if (!Files.exists(tree)) {
      Files.move(link(pristine(), scratch.resolve("tree")), tree);
    }
    Path notes = new ObjectFolders(home, scratch).activate(spec.kconfig(), compilerVersion);
    Kbuild kbuild = new Kbuild(tree, notes.resolve("obj"), spec.tools(), sandbox);
    Path running = notes.resolve("running");
    FileTime lastBuild = date(kbuild.obj().resolve(IMAGE));
    boolean upToDate =
        !Files.exists(running) && date(kbuild.obj().resolve(".config")).compareTo(lastBuild) < 0;
    if (Files.exists(running)) {
      ObjectFolders.repair(kbuild.obj());
    }
    Files.writeString(running, "");
    List<String> changed = TreeSync.sync(source, tree, lastBuild);

    progress.accept(BuildProgress.at(Stage.CONFIGURING));
    boolean sameConfig = !configure(kbuild, notes.resolve("configured"));
    Optional<StaleObjects> stale =
        upToDate && sameConfig ? StaleObjects.of(tree, kbuild.obj(), changed) : Optional.empty();
    compile(
        kbuild,
        stale,
        stale.map(known -> known.objects().size()).orElse(changed.size()),
        notes.resolve("small-build"));
    Files.delete(running);

    progress.accept(BuildProgress.at(Stage.STORING));
    for (String name : PRODUCTS) {
      Files.createDirectories(Objects.requireNonNull(entry.resolve(name).getParent()));
      Files.copy(kbuild.product(name), entry.resolve(name));
    }
    Files.writeString(entry.resolve(REQUESTED), spec.kconfig().text());
    return entry;
  }

  private static FileTime date(Path file) throws IOException {
    return Files.exists(file) ? Files.getLastModifiedTime(file) : FileTime.fromMillis(0);
  }

  private Path pristine() throws IOException, InterruptedException {
    Shelf shelf = new Shelf(home.resolve("pristine"), PRISTINE);
    Optional<Path> unpacked = shelf.use(sourceId);
    if (unpacked.isPresent()) {
      return unpacked.get();
    }
    progress.accept(BuildProgress.at(Stage.UNPACKING));
    Path fresh = Files.createDirectory(scratch.resolve("pristine"));
    Sources.copy(spec.source(), fresh, sandbox);
    Path pristine = shelf.put(sourceId, fresh);
    shelf.evict(bin());
    return pristine;
  }

  private Path patchedSource(Path parent) throws IOException, InterruptedException {
    Path pristine = pristine();
    progress.accept(BuildProgress.at(Stage.PATCHING));
    Path source = link(pristine, parent.resolve(SOURCE));
    Patcher patcher = new Patcher(source, scratch, sandbox);
    for (Patch patch : spec.patches()) {
      patcher.apply(patch);
    }
    return source;
  }

  private static Path link(Path tree, Path copy) throws IOException, InterruptedException {
    Command.check("cp", "-al", tree.toString(), copy.toString());
    return copy;
  }

  /**
   * Configuring takes seconds, and most patches cannot change its outcome.
   *
   * @return whether it had to be done
   */
  private boolean configure(Kbuild kbuild, Path stamp) throws IOException, InterruptedException {
    List<Patch> relevant = spec.patches().stream().filter(Workshop::changesKconfig).toList();
    String inputs = Keys.of(relevant, sourceId, spec.kconfig().text());
    if (Files.exists(stamp)
        && Files.readString(stamp).equals(inputs)
        && !new RequestedOptions(spec.kconfig()).isUnfit(kbuild.configuration())) {
      return false;
    }
    Files.deleteIfExists(stamp);
    new ConfigResolver(kbuild, spec.kconfig()).resolve();
    Files.writeString(stamp, inputs);
    return true;
  }

  private static boolean changesKconfig(Patch patch) {
    return patch.files().stream()
        .anyMatch(change -> change.path().matches(".*Kconfig.*|.*\\.config|scripts/.*|Makefile"));
  }

  /**
   * @param changes about how many objects are stale, if there are any objects
   * @param note where the length of the last small build is kept
   */
  private void compile(Kbuild kbuild, Optional<StaleObjects> stale, int changes, Path note)
      throws IOException, InterruptedException {
    KernelConfiguration config = kbuild.configuration();
    long optionsOn = config.options().keySet().stream().filter(config::isBuiltIn).count();
    int all = (int) (optionsOn * OBJECTS_PER_OPTION);
    boolean incremental = Files.exists(kbuild.obj().resolve("vmlinux"));
    Optional<Duration> usual =
        Optional.ofNullable(Files.exists(note) ? Longs.tryParse(Files.readString(note)) : null)
            .map(Duration::ofMillis);
    Stopwatch clock = Stopwatch.createStarted();
    CompileProgress counter =
        new CompileProgress(
            incremental ? Math.min(changes, all) + OBJECTS_PER_LINK : all,
            all,
            usual,
            clock::elapsed);
    progress.accept(counter.now());
    kbuild.compile(
        stale,
        ccache,
        () -> {
          counter.objectDone();
          progress.accept(counter.now());
        });
    if (incremental && counter.isSmall()) {
      Files.writeString(note, Long.toString(clock.elapsed().toMillis()));
    }
  }

  @Override
  public void close() throws IOException {
    Shelf.delete(scratch);
  }
}
