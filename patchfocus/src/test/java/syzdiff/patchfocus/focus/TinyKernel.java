package syzdiff.patchfocus.focus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.jgit.diff.DiffFormatter;
import org.eclipse.jgit.diff.HistogramDiff;
import org.eclipse.jgit.diff.RawText;
import org.eclipse.jgit.diff.RawTextComparator;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;

/** A copy of testdata/focus that can be edited and compiled like a kernel. */
final class TinyKernel {
  private static final Path SOURCES = Path.of(System.getProperty("syzdiff.testdata"), "focus");
  private static final List<String> FILES =
      List.of(
          "device.h",
          "device.c",
          "calls.c",
          "checks.c",
          "links.c",
          "runtime.c",
          "extra.c",
          "extra.h");

  private final Path folder;
  private final ByteArrayOutputStream diff = new ByteArrayOutputStream();

  TinyKernel(Path folder) throws IOException {
    this.folder = Files.createDirectories(folder).toRealPath();
    for (String file : FILES) {
      Files.copy(SOURCES.resolve(file), folder.resolve(file));
    }
    Files.writeString(
        folder.resolve("Kconfig"), "config DEVICE\n\tbool \"A device\"\n\thelp\n\t  Say Y.\n");
    Files.writeString(folder.resolve("README"), "A miniature kernel.\n");
    Files.writeString(folder.resolve(".config"), "CONFIG_DEVICE=y\n");
    Files.writeString(
        folder.resolve("Makefile"),
        "obj-$(CONFIG_DEVICE) += device.o\nobj-$(CONFIG_EXTRA) += extra.o\n");
  }

  /** Adds code that is no part of the series. */
  TinyKernel append(String file, String code) throws IOException {
    Files.writeString(folder.resolve(file), Files.readString(folder.resolve(file)) + "\n" + code);
    return this;
  }

  TinyKernel edit(String file, String from, String to) throws IOException {
    String before = Files.readString(folder.resolve(file));
    assertThat(before).contains(from);
    String after = before.replace(from, to);
    Files.writeString(folder.resolve(file), after);
    RawText left = new RawText(before.getBytes(UTF_8));
    RawText right = new RawText(after.getBytes(UTF_8));
    diff.write("--- a/%s\n+++ b/%s\n".formatted(file, file).getBytes(UTF_8));
    try (DiffFormatter formatter = new DiffFormatter(diff)) {
      formatter.format(
          new HistogramDiff().diff(RawTextComparator.DEFAULT, left, right), left, right);
    }
    return this;
  }

  Series series() {
    return PatchReader.parse("edits", diff.toByteArray());
  }

  KernelFiles build(String... flags) throws IOException, InterruptedException {
    String common = "gcc -O2 -g -fno-pie -fno-optimize-sibling-calls ";
    run(common + "-c runtime.c", flags);
    run(
        common
            + "-fsanitize-coverage=trace-pc -no-pie -static -nostdlib -o vmlinux"
            + " device.c calls.c checks.c links.c runtime.o",
        flags);
    return new KernelFiles(folder, folder);
  }

  /** The coverage points that one call of a function hits. */
  static long[] trace(KernelFiles kernel, String function, long first, long second)
      throws IOException {
    long address =
        KernelBinary.open(kernel.vmlinux()).symbols().named(function).orElseThrow().address();
    Process process = new ProcessBuilder(kernel.vmlinux().toString()).start();
    try (OutputStream in = process.getOutputStream()) {
      ByteBuffer call = ByteBuffer.allocate(3 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      in.write(call.putLong(address).putLong(first).putLong(second).array());
    }
    LongBuffer trace =
        ByteBuffer.wrap(process.getInputStream().readAllBytes())
            .order(ByteOrder.LITTLE_ENDIAN)
            .asLongBuffer();
    assertThat(trace.limit()).isPositive();
    return IntStream.range(0, trace.limit()).mapToLong(trace::get).distinct().toArray();
  }

  private void run(String command, String... flags) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of(command.split(" ")));
    words.addAll(List.of(flags));
    Process gcc =
        new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(gcc.getInputStream().readAllBytes(), UTF_8);
    assertThat(gcc.waitFor()).as(output).isZero();
  }
}
