package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.hash.Hashing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** A mail's text with its attachments. Without any, it is a plain mail with no parts. */
final class MimeBody {
  private static final String TEXT =
      "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n";

  private final List<String> attachments = new ArrayList<>();

  /** Encoded, so that no mail program wraps it, and no tool takes one of its lines for a tag. */
  void attach(String name, String content) {
    add(name, "application/octet-stream", content.getBytes(UTF_8));
  }

  /** Lists refuse large mails, and a config shrinks to a quarter. */
  void attachZipped(String name, String content) {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(content.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    add(name + ".gz", "application/gzip", zipped.toByteArray());
  }

  private void add(String name, String type, byte[] content) {
    attachments.add(
        "Content-Type: %s\nContent-Disposition: attachment; filename=\"%s\"\nContent-Transfer-Encoding: base64\n\n%s\n"
            .formatted(
                type, name, Base64.getMimeEncoder(76, new byte[] {'\n'}).encodeToString(content)));
  }

  /** The MIME headers, an empty line, and the body. */
  String around(String text) {
    if (attachments.isEmpty()) {
      return "MIME-Version: 1.0\n" + TEXT + "\n" + text;
    }
    // The text cannot hold its own hash.
    String boundary = Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 24);
    return "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"%s\"\nContent-Transfer-Encoding: 8bit\n\n"
            .formatted(boundary)
        + Stream.concat(Stream.of(TEXT + "\n" + text), attachments.stream())
            .map(part -> "--" + boundary + "\n" + part + "\n")
            .collect(joining())
        + "--"
        + boundary
        + "--\n";
  }
}
