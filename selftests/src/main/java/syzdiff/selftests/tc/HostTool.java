package syzdiff.selftests.tc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.kernel.vm.Executables;

/**
 * A program of the host, with all that it needs to run in a guest's working directory.
 *
 * @param files the program, its loader and its libraries, by name
 * @param command the words that start it there
 */
record HostTool(Map<String, byte[]> files, List<String> command) {
  /** A line of ldd's: a library's name and path, or the path of the loader alone. */
  private static final Pattern LIBRARY = Pattern.compile("(?m)^\\s*(?:(\\S+) => )?(/\\S+) \\(0x");

  private static final String LOADER = "loader";

  /** An ordinary user's PATH lacks the folders of system tools. */
  static Optional<Path> find(String name) {
    return Stream.of(name, "/usr/sbin/" + name, "/sbin/" + name)
        .flatMap(place -> Executables.find(place).stream())
        .findFirst();
  }

  static HostTool of(String name, Path program) throws IOException, InterruptedException {
    Process ldd = new ProcessBuilder("ldd", program.toString()).redirectErrorStream(true).start();
    String listing = new String(ldd.getInputStream().readAllBytes(), UTF_8);
    ldd.waitFor();
    Map<String, byte[]> files = new HashMap<>();
    files.put(name, Files.readAllBytes(program));
    for (MatchResult library : LIBRARY.matcher(listing).results().toList()) {
      boolean isLoader = library.group(1) == null || library.group(1).startsWith("/");
      files.put(
          isLoader ? LOADER : library.group(1), Files.readAllBytes(Path.of(library.group(2))));
    }
    return new HostTool(
        files,
        files.containsKey(LOADER)
            ? List.of("./" + LOADER, "--library-path", ".", "./" + name)
            : List.of("./" + name));
  }
}
