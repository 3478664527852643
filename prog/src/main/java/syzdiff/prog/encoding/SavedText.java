package syzdiff.prog.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import syzdiff.prog.api.Internal;

/** The text of a file that a user saved: UTF-8, unless a byte order mark says UTF-16. */
@Internal
public final class SavedText {
  private SavedText() {}

  /** The text, without its mark. */
  public static String decode(byte[] saved) {
    return new String(utf8(saved), UTF_8);
  }

  /**
   * The same as bytes, for diffs and string literals: bytes that are not UTF-8 stay as they are.
   */
  public static byte[] utf8(byte[] saved) {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setByteArray(saved)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      byte[] text = in.readAllBytes();
      return in.hasBOM() && !in.hasBOM(ByteOrderMark.UTF_8)
          ? new String(text, in.getBOMCharsetName()).getBytes(UTF_8)
          : text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
