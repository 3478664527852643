package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;

/** The programs that a build needs, and the Debian packages that have them. */
final class Toolchain {
  private Toolchain() {}

  private static final Map<String, String> PACKAGES =
      Map.ofEntries(
          Map.entry("make", "make"),
          Map.entry("gcc", "gcc"),
          Map.entry("ld", "binutils"),
          Map.entry("flex", "flex"),
          Map.entry("bison", "bison"),
          Map.entry("bc", "bc"),
          Map.entry("perl", "perl"),
          Map.entry("patch", "patch"),
          Map.entry("tar", "tar"),
          Map.entry("xz", "xz-utils"),
          Map.entry("flock", "util-linux"),
          Map.entry("setsid", "util-linux"));

  /** What only some configs need shows when make fails, as these words in its output. */
  private static final Map<String, String> LATE_PACKAGES =
      Map.of(
          "gelf.h: No such file",
          "libelf-dev",
          "libelf.h: No such file",
          "libelf-dev",
          "fatal error: openssl/",
          "libssl-dev",
          "(pahole) is not available",
          "dwarves",
          "lz4: not found",
          "lz4",
          "zstd: not found",
          "zstd",
          "cpio: not found",
          "cpio",
          "llvm-ar: not found",
          "llvm",
          "python3: not found",
          "python3");

  static List<Path> searchPath() {
    return Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
        .filter(folder -> folder.startsWith("/"))
        .map(Path::of)
        .toList();
  }

  static Optional<Path> find(String program, List<Path> searchPath) {
    return searchPath.stream()
        .map(folder -> folder.resolve(program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Names every missing program at once. */
  static void require(BuildTools tools, List<Path> searchPath) {
    Map<String, String> missing = new TreeMap<>(PACKAGES);
    for (String program : List.of(tools.program(), tools.linker())) {
      if (program.startsWith("/") && !Files.isExecutable(Path.of(program))) {
        throw new UserException("there is no program " + program + " to build the kernel with.");
      }
      missing.putIfAbsent(program, program.replaceFirst("^ld\\.(?=lld)", ""));
    }
    missing.keySet().removeIf(program -> find(program, searchPath).isPresent());
    if (!missing.isEmpty()) {
      throw new UserException(
          "building a kernel needs %s. On Debian: apt-get install %s"
              .formatted(
                  String.join(", ", missing.keySet()),
                  String.join(" ", missing.values().stream().distinct().toList())));
    }
  }

  /** The versions of the tools that shape the binary, and the variables that do. */
  static String version(BuildTools tools) throws IOException, InterruptedException {
    return firstLine(tools.program())
        + "\n"
        + firstLine(tools.linker())
        + (tools.variables().isEmpty() ? "" : "\n" + tools.variables());
  }

  private static String firstLine(String program) throws IOException, InterruptedException {
    return Command.check(program, "--version").lines().findFirst().orElse("");
  }

  /** Why make failed: the machine must not be mistaken for the patch. */
  static UserException failure(Command.Outcome make, String log) {
    for (Map.Entry<String, String> late : LATE_PACKAGES.entrySet()) {
      if (log.contains(late.getKey())) {
        return new UserException(
            "building this kernel needs the Debian package %s (\"%s\")."
                .formatted(late.getValue(), late.getKey()));
      }
    }
    if (log.contains("No space left on device") || log.contains("Disk quota exceeded")) {
      return new UserException(
          "the disk filled up during the kernel build. Free some space, or set SYZ_DIFF_CACHE.");
    }
    // Make itself fails with 2; anything else is a signal or the sandbox.
    if (make.status() != 2
        || log.contains("Killed signal terminated")
        || log.contains("] Killed")
        || log.contains("Cannot allocate memory")) {
      return new UserException(
          "the kernel build was cut short (status %d), perhaps for lack of memory. Run it again: %s"
              .formatted(make.status(), new BuildException(log).firstError()));
    }
    return new BuildException(log);
  }
}
