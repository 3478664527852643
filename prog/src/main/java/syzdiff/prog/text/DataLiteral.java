package syzdiff.prog.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Base64;
import java.util.HexFormat;

/** The three spellings of bytes: {@code 'text'}, {@code "hex"} and {@code "$base64"}. */
final class DataLiteral {
  private static final HexFormat HEX = HexFormat.of();
  private static final String ESCAPED = "\007\b\f\n\r\t\013'\"\\";
  private static final String ESCAPES = "abfnrtv'\"\\";

  private DataLiteral() {}

  static byte[] read(Cursor in) {
    boolean text = in.peek() == '\'';
    String body = in.quoted();
    try {
      if (text) {
        return unescape(body, in);
      }
      return body.startsWith("$")
          ? Base64.getDecoder().decode(body.substring(1))
          : HEX.parseHex(body);
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw in.error(
          text
              ? "\\x must be followed by two hex digits"
              : "double quotes must hold pairs of hex digits, or $ and base64");
    }
  }

  private static byte[] unescape(String body, Cursor in) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(body.length());
    int from = 0;
    for (int slash = body.indexOf('\\'); slash >= 0; slash = body.indexOf('\\', from)) {
      out.writeBytes(body.substring(from, slash).getBytes(UTF_8));
      char escape = body.charAt(slash + 1);
      from = slash + 2;
      if (escape == 'x') {
        out.write(HexFormat.fromHexDigits(body, from, from + 2));
        from += 2;
      } else if (ESCAPES.indexOf(escape) >= 0) {
        out.write(ESCAPED.charAt(ESCAPES.indexOf(escape)));
      } else {
        throw in.error("\\" + escape + " is not an escape");
      }
    }
    out.writeBytes(body.substring(from).getBytes(UTF_8));
    return out.toByteArray();
  }

  static void writeCompressed(StringBuilder out, byte[] zlib) {
    out.append("\"$").append(Base64.getEncoder().encodeToString(zlib)).append('"');
  }

  /** Writes the first {@code length} bytes, as text if they are meant as such or read as such. */
  static void write(StringBuilder out, byte[] bytes, int length, boolean meantAsText) {
    if (!meantAsText && !readsAsText(bytes, length)) {
      out.append('"').append(HEX.formatHex(bytes, 0, length)).append('"');
      return;
    }
    out.append('\'');
    for (int i = 0; i < length; i++) {
      int escape = bytes[i] < 0 ? -1 : ESCAPED.indexOf(bytes[i]);
      if (escape >= 0) {
        out.append('\\').append(ESCAPES.charAt(escape));
      } else if (isPrintable(bytes[i])) {
        out.append((char) bytes[i]);
      } else {
        out.append("\\x").append(HEX.toHexDigits(bytes[i]));
      }
    }
    out.append('\'');
  }

  private static boolean readsAsText(byte[] bytes, int length) {
    for (int i = 0; i < length; i++) {
      if (!isPrintable(bytes[i]) && bytes[i] != '\n' && (bytes[i] != 0 || i == 0)) {
        return false;
      }
    }
    return length > 1;
  }

  private static boolean isPrintable(byte b) {
    return b >= ' ' && b <= '~';
  }
}
