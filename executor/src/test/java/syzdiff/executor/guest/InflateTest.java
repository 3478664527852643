package syzdiff.executor.guest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent's zlib decoder touches nothing but one file, so it can be tested on the host. */
class InflateTest {
  @TempDir static Path folder;

  @BeforeAll
  static void compile() throws Exception {
    Process gcc =
        new ProcessBuilder(
                "gcc",
                "-O1",
                "-Isrc/main/c",
                "-o",
                folder.resolve("inflate").toString(),
                "src/main/c/pseudo/inflate.c",
                "src/test/resources/syzdiff/executor/guest/inflate_main.c")
            .inheritIO()
            .start();
    assertThat(gcc.waitFor()).isZero();
  }

  @Test
  void restoresImagesAtEveryLevel() throws Exception {
    Random random = new Random(1);
    for (int level = 0; level <= 9; level++) {
      for (int size : new int[] {0, 20, 32768, 700_001}) {
        byte[] image = sparseImage(random, size);

        assertThat(inflate(deflate(image, level))).isZero();
        assertThat(Arrays.mismatch(Files.readAllBytes(folder.resolve("out")), image)).isEqualTo(-1);
      }
    }
  }

  @Test
  void refusesTruncatedData() throws Exception {
    byte[] zlib = deflate(sparseImage(new Random(2), 100_000), 6);

    assertThat(inflate(Arrays.copyOf(zlib, zlib.length / 2))).isEqualTo(1);
  }

  @Test
  void refusesAnImageOverTheSizeLimit() throws Exception {
    assertThat(inflate(deflate(new byte[133 << 20], 1))).isEqualTo(1);
  }

  @Test
  void survivesDamagedData() throws Exception {
    Random random = new Random(3);
    byte[] sound = deflate(sparseImage(random, 100_000), 6);
    for (int i = 0; i < 100; i++) {
      byte[] damaged = sound.clone();
      damaged[random.nextInt(80)] = (byte) random.nextInt();

      assertThat(inflate(damaged)).isIn(0, 1);
    }
  }

  /** Islands of compressible bytes, between runs of zeros shorter and longer than the window. */
  private static byte[] sparseImage(Random random, int size) {
    byte[] image = new byte[size];
    for (int at = 0; at < size; at += random.nextInt(100_000)) {
      for (int end = Math.min(size, at + 5000); at < end; at++) {
        image[at] = (byte) random.nextInt(1 + random.nextInt(16));
      }
    }
    return image;
  }

  private static byte[] deflate(byte[] data, int level) throws IOException {
    var zlib = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(level);
    try (var out = new DeflaterOutputStream(zlib, deflater)) {
      out.write(data);
    }
    deflater.end();
    return zlib.toByteArray();
  }

  private static int inflate(byte[] zlib) throws IOException, InterruptedException {
    return new ProcessBuilder(folder.resolve("inflate").toString())
        .redirectInput(Files.write(folder.resolve("in"), zlib).toFile())
        .redirectOutput(folder.resolve("out").toFile())
        .start()
        .waitFor();
  }
}
