package syzdiff.prog.program;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.zip.Deflater;
import java.util.zip.InflaterInputStream;

/** The zlib streams that arguments of kind {@code compressed_image} hold. */
public final class Images {
  /** Images come from corpus files, and a small stream can inflate to gigabytes. */
  private static final int MAX_SIZE = 16 << 20;

  private Images() {}

  public static byte[] deflate(byte[] image) {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try {
      deflater.setInput(image);
      deflater.finish();
      ByteArrayOutputStream stream = new ByteArrayOutputStream();
      byte[] chunk = new byte[4096];
      while (!deflater.finished()) {
        stream.write(chunk, 0, deflater.deflate(chunk));
      }
      return stream.toByteArray();
    } finally {
      deflater.end();
    }
  }

  /** Empty if the stream is damaged, or the image is larger than 16 MiB. */
  public static Optional<byte[]> inflate(byte[] stream) {
    try (var in = new InflaterInputStream(new ByteArrayInputStream(stream))) {
      byte[] image = in.readNBytes(MAX_SIZE);
      return in.read() < 0 ? Optional.of(image) : Optional.empty();
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }
}
