package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import syzdiff.prog.encoding.SavedText;
import syzdiff.prog.error.UserException;

/**
 * Input as a string with one char for each byte. A diff must keep its bytes to apply, whatever the
 * encoding of the files in it.
 */
final class RawText {
  private static final Pattern COLOUR = Pattern.compile("\u001b\\[[0-9;]{0,30}[mK]");

  private RawText() {}

  /** Reads at most {@code limit} bytes, before and after undoing gzip. */
  static String read(String name, InputStream in, int limit) throws IOException {
    byte[] bytes = bounded(name, in, limit);
    if (startsWith(bytes, 0x1f, 0x8b)) {
      try (InputStream unzipped = new GzipStream(bytes)) {
        bytes = bounded(name, unzipped, limit);
      }
    }
    String text = new String(SavedText.utf8(bytes), ISO_8859_1);
    if (text.startsWith("\u00fd7zXZ") || text.startsWith("BZh9") || text.startsWith("PK\3\4")) {
      throw new UserException(
          name + " is an archive. Unpack it first; only gzip is read as it is.");
    }
    return text;
  }

  static int newlines(String text) {
    int count = 0;
    for (int at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
      count++;
    }
    return count;
  }

  static String withoutColour(String raw) {
    return raw.indexOf('\u001b') < 0 ? raw : COLOUR.matcher(raw).replaceAll("");
  }

  /** Text for people: UTF-8 where the bytes are that, else Latin-1. */
  static String decode(String raw) {
    byte[] bytes = raw.getBytes(ISO_8859_1);
    return Utf8.isWellFormed(bytes) ? new String(bytes, UTF_8) : raw;
  }

  private static byte[] bounded(String name, InputStream in, int limit) throws IOException {
    byte[] bytes = in.readNBytes(limit + 1);
    if (bytes.length > limit) {
      throw new UserException(
          "%s: the patches are larger than the limit of %d MiB. Pass only the series under review."
              .formatted(name, PatchReader.MAX_BYTES >> 20));
    }
    return bytes;
  }

  private static boolean startsWith(byte[] bytes, int first, int second) {
    return bytes.length >= 2 && bytes[0] == (byte) first && bytes[1] == (byte) second;
  }
}
