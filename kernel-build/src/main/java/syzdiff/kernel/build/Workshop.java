package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import syzdiff.kernel.build.BuildProgress.Stage;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.kconfig.KernelConfiguration;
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

  private static final List<String> PRODUCTS =
      List.of("vmlinux", "System.map", ".config", "arch/x86/boot/bzImage");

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
  private final Consumer<BuildProgress> progress;

  Workshop(Path home, BuildSpec spec, String sourceId, Consumer<BuildProgress> progress)
      throws IOException, InterruptedException {
    this.home = home;
    this.spec = spec;
    this.sourceId = sourceId;
    this.progress = progress;
    sandbox = BuildSandbox.probe(spec.compiler());
    scratch = home.resolve("scratch");
    Shelf.delete(scratch);
    Files.createDirectories(scratch);
  }

  /** A path for {@link Shelf#evict}. */
  Path bin() {
    return scratch.resolve("bin");
  }

  /** Kbuild on the patched source with an empty object folder, for trying out configs. */
  Kbuild trial() throws IOException, InterruptedException {
    Path source = patchedSource(scratch);
    progress.accept(BuildProgress.at(Stage.CONFIGURING));
    return new Kbuild(source, scratch.resolve("obj"), spec.compiler(), sandbox);
  }

  /** Builds the kernel, and returns a folder that is ready to become its entry in the cache. */
  Path build(String compilerVersion) throws IOException, InterruptedException {
    Path entry = Files.createDirectory(scratch.resolve("entry"));
    Path source = patchedSource(entry);
    Path tree = home.resolve("tree");
    if (!Files.exists(tree)) {
      Files.move(link(pristine(), scratch.resolve("tree")), tree);
    }
    int changedFiles = TreeSync.sync(source, tree);

    progress.accept(BuildProgress.at(Stage.CONFIGURING));
    Path notes = new ObjectFolders(home, scratch).activate(spec.kconfig(), compilerVersion);
    Kbuild kbuild = new Kbuild(tree, notes.resolve("obj"), spec.compiler(), sandbox);
    Path running = notes.resolve("running");
    if (Files.exists(running)) {
      ObjectFolders.repair(kbuild.obj());
    }
    Files.writeString(running, "");
    configure(kbuild, notes.resolve("configured"));
    compile(kbuild, changedFiles);
    Files.delete(running);

    progress.accept(BuildProgress.at(Stage.STORING));
    for (String name : PRODUCTS) {
      Files.createDirectories(Objects.requireNonNull(entry.resolve(name).getParent()));
      Files.copy(kbuild.product(name), entry.resolve(name));
    }
    return entry;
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

  /** Configuring takes seconds, and most patches cannot change its outcome. */
  private void configure(Kbuild kbuild, Path stamp) throws IOException, InterruptedException {
    List<Patch> relevant = spec.patches().stream().filter(Workshop::changesKconfig).toList();
    String inputs = Keys.of(relevant, sourceId, spec.kconfig().text());
    if (!Files.exists(stamp) || !Files.readString(stamp).equals(inputs)) {
      Files.deleteIfExists(stamp);
      kbuild.configure(spec.kconfig());
      Files.writeString(stamp, inputs);
    }
  }

  private static boolean changesKconfig(Patch patch) {
    return patch.files().stream()
        .anyMatch(change -> change.path().matches(".*Kconfig.*|.*\\.config|scripts/.*|Makefile"));
  }

  private void compile(Kbuild kbuild, int changedFiles) throws IOException, InterruptedException {
    KernelConfiguration config = kbuild.configuration();
    long optionsOn = config.options().keySet().stream().filter(config::isBuiltIn).count();
    int all = (int) (optionsOn * OBJECTS_PER_OPTION);
    boolean incremental = Files.exists(kbuild.obj().resolve("vmlinux"));
    int few = incremental ? changedFiles + OBJECTS_PER_LINK : all;
    progress.accept(new BuildProgress(Stage.COMPILING, 0, few));
    AtomicInteger objects = new AtomicInteger();
    kbuild.compile(() -> {
      int done = objects.incrementAndGet();
      // Well past the guess, a header or an option has changed that most files depend on.
      int estimate = Math.max(done + 1, done > 3 * few ? all : few);
      progress.accept(new BuildProgress(Stage.COMPILING, done, estimate));
    });
  }

  @Override
  public void close() throws IOException {
    Shelf.delete(scratch);
  }
}
