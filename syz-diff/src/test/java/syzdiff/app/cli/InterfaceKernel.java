package syzdiff.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import syzdiff.kernel.build.KernelSource;
import syzdiff.kernel.cache.CacheLock;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.kconfig.KernelConfiguration;

/**
 * Linux 6.12 with testdata/interfaces/kernel.config, built by plain make as a user would. It stays
 * in the cache, and tests share it, so none may change it.
 */
final class InterfaceKernel {
  private static final Path ROOT = Caches.root().resolve("test-kernel");
  private static final Path SOURCE = ROOT.resolve("linux-source-6.12");
  private static final Path OBJECTS = ROOT.resolve("obj");

  /** Is there once a build has finished. */
  private static final Path DONE = ROOT.resolve("done");

  /** What that build was configured with. */
  private static final Path FRAGMENTS = ROOT.resolve("fragments.config");

  private InterfaceKernel() {}

  /** The build directory, brought up to date. Its link {@code source} leads to the tree. */
  static Path objects() {
    try {
      Files.createDirectories(OBJECTS);
      try (var unused = CacheLock.acquire(ROOT.resolve("lock"), () -> {})) {
        String fragments = fragments();
        if (!Files.exists(DONE)
            || !Files.exists(FRAGMENTS)
            || !Files.readString(FRAGMENTS).equals(fragments)) {
          Files.deleteIfExists(DONE);
          unpack();
          Files.writeString(FRAGMENTS, fragments);
          build();
          Files.createFile(DONE);
        }
      }
      return OBJECTS;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while building " + OBJECTS, e);
    }
  }

  private static String fragments() throws IOException {
    return Files.readString(Invocation.TESTDATA.resolve("interfaces/kernel.config"))
        + Resources.toString(
            Resources.getResource(KernelConfiguration.class, "fuzzing.config"), UTF_8);
  }

  private static void unpack() throws IOException, InterruptedException {
    if (!Files.exists(SOURCE)) {
      Path partial = Files.createDirectories(ROOT.resolve("unpacking"));
      run(partial, "tar", "--strip-components=1", "-xf", KernelSource.debian().path());
      Files.move(partial, SOURCE);
    }
  }

  private static void build() throws IOException, InterruptedException {
    make("tinyconfig");
    run(
        SOURCE,
        "scripts/kconfig/merge_config.sh",
        "-m",
        "-O",
        "../obj",
        "../obj/.config",
        FRAGMENTS);
    make("olddefconfig");
    make("bzImage", "modules");
  }

  private static void make(String... targets) throws IOException, InterruptedException {
    String jobs = "-j" + Runtime.getRuntime().availableProcessors();
    run(
        SOURCE,
        Stream.concat(Stream.of("make", "-s", jobs, "O=../obj"), Stream.of(targets)).toArray());
  }

  /** Runs a command, and fails with its output unless it succeeds. */
  static void run(Path directory, Object... command) throws IOException, InterruptedException {
    List<String> words = Arrays.stream(command).map(String::valueOf).toList();
    Process process =
        new ProcessBuilder(words).directory(directory.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", words) + " failed:\n" + output);
    }
  }
}
