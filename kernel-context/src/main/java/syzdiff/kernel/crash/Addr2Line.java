package syzdiff.kernel.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Asks binutils about a vmlinux: one process for all the addresses of a report. */
final class Addr2Line {
  private static final long LIMIT_SECONDS = 120;
  private static final Pattern POSITION = Pattern.compile("(.+?):(\\d{1,9})(?: .*)?");

  /** A place in the source. */
  record Place(String function, String file, int line) {}

  /** A function's extent as kallsyms sees it: up to the next symbol. */
  record Symbol(long address, long size) {}

  private final Path vmlinux;

  Addr2Line(Path vmlinux) {
    this.vmlinux = vmlinux.toAbsolutePath();
  }

  /** Code symbols by name. Static functions of different files may share one. */
  Map<String, List<Symbol>> symbols() throws IOException {
    Path map = vmlinux.resolveSibling("System.map");
    List<String> lines =
        Files.isRegularFile(map)
            ? Files.readAllLines(map)
            : run(List.of("nm", "-n", vmlinux.toString()));
    Map<String, List<Symbol>> symbols = new HashMap<>();
    long above = 0;
    long current = 0;
    for (String line : lines.reversed()) {
      String[] fields = line.split(" ");
      if (fields.length != 3 || fields[0].length() != 16 || !"tTwW".contains(fields[1])) {
        continue;
      }
      long address = Long.parseUnsignedLong(fields[0], 16);
      if (address != current) {
        above = current;
        current = address;
      }
      symbols
          .computeIfAbsent(fields[2], name -> new ArrayList<>())
          .add(new Symbol(address, above - address));
    }
    return symbols;
  }

  /** For each address, its place and then the places where that was inlined. */
  Map<Long, List<Place>> places(Collection<Long> addresses) throws IOException {
    List<String> command = new ArrayList<>(List.of(tool(), "-afi", "-e", vmlinux.toString()));
    addresses.forEach(address -> command.add("0x" + Long.toHexString(address)));
    Map<Long, List<Place>> places = new HashMap<>();
    List<Place> chain = new ArrayList<>();
    List<String> lines = run(command);
    for (int i = 0; i + 1 < lines.size(); i++) {
      String line = lines.get(i);
      if (line.startsWith("0x")) {
        chain = new ArrayList<>();
        places.put(Long.parseUnsignedLong(line.substring(2), 16), chain);
        continue;
      }
      Matcher position = POSITION.matcher(lines.get(++i));
      if (position.matches() && !position.group(1).equals("??")) {
        chain.add(new Place(line, position.group(1), Integer.parseInt(position.group(2))));
      }
    }
    return places;
  }

  /** LLVM's reads only the compilation units that it is asked about, which is faster. */
  private static String tool() {
    boolean llvm =
        Stream.of(System.getenv().getOrDefault("PATH", "").split(":"))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, "llvm-addr2line")));
    return llvm ? "llvm-addr2line" : "addr2line";
  }

  private static List<String> run(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    CompletableFuture.delayedExecutor(LIMIT_SECONDS, TimeUnit.SECONDS)
        .execute(process::destroyForcibly);
    try (var output = process.inputReader(UTF_8)) {
      process.getOutputStream().close();
      List<String> lines = output.lines().toList();
      if (process.onExit().join().exitValue() != 0) {
        throw new IOException(command.getFirst() + " failed with status " + process.exitValue());
      }
      return lines;
    } finally {
      process.destroyForcibly();
    }
  }
}
