package syzdiff.describe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.PatchReader;

/** testdata/describe, compiled like a kernel. It is never run. */
final class ToyKernel {
  private static final Path SOURCES = Path.of(System.getProperty("syzdiff.testdata"), "describe");

  private final Path folder;

  ToyKernel(Path place) throws IOException, InterruptedException {
    folder = place.toRealPath().resolve("linux");
    try (Stream<Path> files = Files.walk(SOURCES)) {
      for (Path file : files.toList()) {
        Files.copy(file, folder.resolve(SOURCES.relativize(file).toString()));
      }
    }
    Files.writeString(folder.resolve("Kconfig"), "");
    Files.writeString(folder.resolve(".config"), "CONFIG_BOX=y\n");
    gcc("-c runtime.c");
    gcc(
        "-fsanitize-coverage=trace-pc -no-pie -static -nostdlib -Wl,-e,0 -o vmlinux"
            + " drivers/box/box.c net/toy/toy.c runtime.o");
  }

  KernelFiles files() {
    return new KernelFiles(folder, folder);
  }

  /** The focus of a patch that added the first line with this text. */
  PatchFocus adding(String path, String text) throws IOException {
    List<String> lines = Files.readAllLines(folder.resolve(path));
    int at =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).contains(text))
            .findFirst()
            .orElseThrow();
    String diff =
        "--- a/%s\n+++ b/%s\n@@ -%d,2 +%d,3 @@\n %s\n+%s\n %s\n"
            .formatted(path, path, at, at, lines.get(at - 1), lines.get(at), lines.get(at + 1));
    return PatchFocus.analyse(
        PatchReader.parse("patch", diff.getBytes(UTF_8)), files(), null, List.of());
  }

  private void gcc(String arguments) throws IOException, InterruptedException {
    String command = "gcc -O2 -g -fno-pie -fno-optimize-sibling-calls -Iinclude " + arguments;
    Process gcc =
        new ProcessBuilder(command.split(" "))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    assertThat(gcc.waitFor()).as(output).isZero();
  }
}
