package syzdiff.app.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.vm.Tether;

/**
 * Keeps the classes that a run has loaded in a class-data archive, from which later runs start
 * sooner. While there is none, the launcher has the JVM list them in a scratch folder on the shelf.
 *
 * <p>Another process writes the archive. A JVM that fails at it, as on a full disk, exits with code
 * 1, which would accuse the patch.
 */
record ClassArchive(Shelf shelf, String key, Path scratch) {
  private static final Logger log = LoggerFactory.getLogger(ClassArchive.class);

  private static final int KEPT = 4;
  private static final Duration POLL = Duration.ofSeconds(2);

  /** Present if the launcher has found no archive. */
  static Optional<ClassArchive> wanted() {
    return Optional.ofNullable(System.getProperty("syzdiff.classes"))
        .map(folder -> new Shelf(Path.of(folder), KEPT))
        .map(shelf ->
            new ClassArchive(
                shelf,
                System.getProperty("syzdiff.classes.key"),
                shelf.folder().resolve("run-" + ProcessHandle.current().pid())));
  }

  /** Works in the background. A run that ends first leaves it to the next. */
  void saveWhen(BooleanSupplier started) {
    Thread.ofVirtual()
        .name("class-archive")
        .start(() -> {
          while (!started.getAsBoolean()) {
            Uninterruptibles.sleepUninterruptibly(POLL);
          }
          save(System.getProperty("java.class.path"));
        });
  }

  void save(String classPath) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    // An archive serves only a JVM with the same module options.
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("--enable-native-access"))
        .forEach(command::add);
    command.addAll(
        List.of(
            "-Xshare:dump",
            "-XX:TieredStopAtLevel=1",
            "-XX:SharedClassListFile=" + scratch.resolve("list"),
            "-XX:SharedArchiveFile=" + scratch.resolve("archive"),
            "-cp",
            classPath));
    try {
      Process dump =
          Tether.start(
              new ProcessBuilder(command)
                  .redirectErrorStream(true)
                  .redirectOutput(ProcessBuilder.Redirect.DISCARD));
      if (dump.onExit().join().exitValue() == 0) {
        shelf.put(key, scratch);
        shelf.evict(scratch);
      }
    } catch (IOException e) {
      log.debug("cannot archive the loaded classes", e);
    }
  }

  void deleteScratch() {
    try {
      Shelf.discard(scratch, Path.of(scratch + "-bin"));
    } catch (IOException e) {
      log.debug("cannot delete {}", scratch, e);
    }
  }
}
