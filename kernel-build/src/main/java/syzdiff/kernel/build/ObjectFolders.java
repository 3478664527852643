package syzdiff.kernel.build;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.kconfig.KernelConfiguration;

/**
 * A work tree's object folders: one for each config and compiler. Objects record the path they were
 * built at, so the folder in use is always moved to the same one. That lets a copy of one folder be
 * the start of another.
 */
final class ObjectFolders {
  /** Besides the one in use. Each takes 1 GB or more. */
  private static final int PARKED = 3;

  /** A few drivers and their dependencies. Beyond it, little of a copy would be up to date. */
  private static final int MAX_SEED_DISTANCE = 100;

  /** Records that make wrote so shortly before it died may be incomplete. */
  private static final long LAST_MOMENTS_MILLIS = 3000;

  private static final String KEY = "key";
  private static final String COMPILER = "compiler";
  private static final String REQUESTED = "requested.config";

  private final Path active;
  private final Shelf parked;
  private final Path scratch;

  ObjectFolders(Path home, Path scratch) {
    active = home.resolve("active");
    parked = new Shelf(home.resolve("parked"), PARKED);
    this.scratch = scratch;
  }

  /** Returns a folder for the caller's notes, with the objects in its subfolder {@code obj}. */
  Path activate(KernelConfiguration config, String compiler)
      throws IOException, InterruptedException {
    String key = Keys.of(config.text(), compiler);
    if (Files.exists(active)) {
      String activeKey = Files.readString(active.resolve(KEY));
      if (activeKey.equals(key)) {
        return active;
      }
      parked.put(activeKey, active);
    }
    Optional<Path> own = parked.use(key);
    Files.move(own.isPresent() ? own.get() : create(key, config, compiler), active, ATOMIC_MOVE);
    parked.evict(scratch.resolve("bin"));
    return active;
  }

  private Path create(String key, KernelConfiguration config, String compiler)
      throws IOException, InterruptedException {
    Path fresh = scratch.resolve("objects");
    Optional<Path> seed = nearest(config, compiler);
    if (seed.isPresent()) {
      Command.check("cp", "-a", "--reflink=auto", seed.get().toString(), fresh.toString());
    }
    Files.createDirectories(fresh.resolve("obj"));
    Files.writeString(fresh.resolve(KEY), key);
    Files.writeString(fresh.resolve(COMPILER), compiler);
    Files.writeString(fresh.resolve(REQUESTED), config.text());
    return fresh;
  }

  private Optional<Path> nearest(KernelConfiguration config, String compiler) throws IOException {
    Optional<Path> nearest = Optional.empty();
    int least = MAX_SEED_DISTANCE + 1;
    for (Path folder : parked.entries()) {
      int distance = config.distanceTo(KernelConfiguration.read(folder.resolve(REQUESTED)));
      if (distance < least && Files.readString(folder.resolve(COMPILER)).equals(compiler)) {
        nearest = Optional.of(folder);
        least = distance;
      }
    }
    return nearest;
  }

  /**
   * After a killed build, makes Kbuild redo what it was in the middle of. It writes {@code .x.cmd}
   * once {@code x} is complete, and rebuilds any file without one, but would trust a cut-off object
   * that has its record from an earlier build.
   */
  static void repair(Path obj) throws IOException {
    List<Path> records;
    try (Stream<Path> files = Files.walk(obj)) {
      records = files.filter(file -> file.getFileName().toString().matches("\\..+\\.cmd")).toList();
    }
    long last = records.stream().map(ObjectFolders::date).max(Comparator.naturalOrder()).orElse(0L);
    for (Path record : records) {
      String name = record.getFileName().toString();
      Path product = record.resolveSibling(name.substring(1, name.length() - ".cmd".length()));
      if (date(product) > date(record) || date(record) > last - LAST_MOMENTS_MILLIS) {
        Shelf.delete(product);
        Shelf.delete(record);
      }
    }
  }

  private static long date(Path file) {
    return file.toFile().lastModified();
  }
}
