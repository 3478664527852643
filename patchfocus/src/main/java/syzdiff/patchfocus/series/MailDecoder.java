package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.james.mime4j.MimeException;
import org.apache.james.mime4j.codec.DecodeMonitor;
import org.apache.james.mime4j.codec.DecoderUtil;
import org.apache.james.mime4j.dom.field.DateTimeField;
import org.apache.james.mime4j.field.DateTimeFieldLenientImpl;
import org.apache.james.mime4j.stream.BodyDescriptor;
import org.apache.james.mime4j.stream.EntityState;
import org.apache.james.mime4j.stream.Field;
import org.apache.james.mime4j.stream.MimeConfig;
import org.apache.james.mime4j.stream.MimeTokenStream;
import org.apache.james.mime4j.stream.RawField;
import org.apache.james.mime4j.util.ContentUtil;
import org.apache.james.mime4j.util.MimeUtil;
import syzdiff.prog.error.UserException;

/** Undoes MIME: encoded headers, quoted-printable and base64 bodies, and attachments. */
final class MailDecoder {
  /** A forwarded mail with an attachment nests four deep. */
  private static final int MAX_DEPTH = 20;

  private static final int MAX_HEADER_BYTES = 1 << 16;

  /** MIME allows 70. The search for it may compare it with each byte of the body. */
  private static final int MAX_BOUNDARY = 200;

  /** The headers that are kept. */
  private static final Set<String> WANTED =
      Set.of("subject", "from", "message-id", "in-reply-to", "references", "date");

  /** More than a list's server lets through. */
  private static final int MAX_RECIPIENTS = 200;

  private static final Pattern ADDRESS =
      Pattern.compile("(?<![\\w.+='%-])[\\w.+='%-]{1,64}+@[\\w.-]{1,255}+");

  /** A display name, which may look like an address. */
  private static final Pattern QUOTED = Pattern.compile("\"[^\"]{0,200}+\"");

  private static final Pattern ID = Pattern.compile("<[^<>]+>");

  /** The rest of such a header is dropped: mime4j decodes unfinished words in quadratic time. */
  static final int MAX_VALUE_LENGTH = 1024;

  private static final MimeConfig CONFIG =
      MimeConfig.custom()
          .setMaxLineLen(-1)
          .setMaxContentLen(-1)
          .setMaxHeaderLen(MAX_HEADER_BYTES)
          .build();

  private MailDecoder() {}

  static Message decode(Message.Kind kind, String origin, String name, int bodyLine, String mail) {
    MimeTokenStream stream = new MimeTokenStream(CONFIG);
    stream.parse(new ByteArrayInputStream(mail.getBytes(ISO_8859_1)));
    Map<String, String> headers = new HashMap<>();
    Set<String> recipients = new LinkedHashSet<>();
    StringBuilder body = new StringBuilder();
    boolean verbatim = true;
    int depth = 0;
    try {
      for (EntityState state = stream.getState();
          state != EntityState.T_END_OF_STREAM;
          state = stream.next()) {
        switch (state) {
          case T_START_MESSAGE -> depth++;
          case T_START_MULTIPART -> {
            depth++;
            if (stream.getBodyDescriptor().getBoundary().length() > MAX_BOUNDARY) {
              throw new MimeException("its boundary has over " + MAX_BOUNDARY + " characters");
            }
          }
          case T_END_MESSAGE, T_END_MULTIPART -> depth--;
          case T_FIELD -> {
            Field field = stream.getField();
            String key = Ascii.toLowerCase(field.getName());
            if (WANTED.contains(key)) {
              headers.computeIfAbsent(
                  key, unused -> headerValue(ContentUtil.decode(field.getRaw())));
            } else if (depth == 1 && (key.equals("to") || key.equals("cc"))) {
              ADDRESS
                  .matcher(QUOTED.matcher(field.getBody()).replaceAll(" "))
                  .results()
                  .limit(MAX_RECIPIENTS - recipients.size())
                  .forEach(address -> recipients.add(address.group()));
            }
          }
          case T_BODY -> {
            BodyDescriptor part = stream.getBodyDescriptor();
            verbatim &= depth == 1 && part.getTransferEncoding().endsWith("bit");
            if (!part.getMimeType().equals("text/html")) {
              body.append(body.isEmpty() ? "" : "\n");
              body.append(new String(stream.getDecodedInputStream().readAllBytes(), ISO_8859_1));
            }
          }
          default -> {}
        }
        if (depth > MAX_DEPTH) {
          throw new UserException(
              origin + ": the mail's parts nest deeper than the limit of " + MAX_DEPTH);
        }
      }
    } catch (IOException | MimeException e) {
      throw new UserException(
          origin + ": the mail is malformed (" + e.getMessage() + "). Save it again, unchanged.",
          e);
    }
    return new Message(
        kind,
        verbatim ? origin : origin + " (decoded body)",
        verbatim ? bodyLine : 1,
        headers.getOrDefault("subject", name),
        headers.getOrDefault("from", ""),
        headers.getOrDefault("message-id", ""),
        Stream.of("in-reply-to", "references")
            .flatMap(key -> ids(headers.getOrDefault(key, "")).reversed().stream())
            .toList(),
        List.copyOf(recipients),
        date(headers.getOrDefault("date", "")),
        RawText.withoutColour(body.toString()));
  }

  /** The message ids in a header, with their angle brackets. */
  static List<String> ids(String value) {
    return ID.matcher(value).results().map(MatchResult::group).toList();
  }

  private static Optional<Instant> date(String value) {
    DateTimeField field =
        DateTimeFieldLenientImpl.PARSER.parse(new RawField("Date", value), DecodeMonitor.SILENT);
    return Optional.ofNullable(field.getDate()).map(Date::toInstant);
  }

  /** What follows the colon of a header, as one line of text. */
  static String headerValue(String header) {
    String raw = MimeUtil.unfold(RawText.decode(header));
    String encoded = Ascii.truncate(raw.substring(raw.indexOf(':') + 1), MAX_VALUE_LENGTH, "");
    String text = DecoderUtil.decodeEncodedWords(encoded, DecodeMonitor.SILENT);
    return CharMatcher.javaIsoControl().or(CharMatcher.is(' ')).trimAndCollapseFrom(text, ' ');
  }
}
