package syzdiff.patchfocus.series;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A mail, a commit or a bare diff, with its transport encoding undone.
 *
 * @param origin where it came from, for error messages
 * @param firstLine the line of the input on which the body starts; 1 if it was encoded
 * @param ancestors the ids of the mails that it answers, the nearest first
 * @param body as {@link RawText}
 */
record Message(
    Kind kind,
    String origin,
    int firstLine,
    String subject,
    String author,
    String messageId,
    List<String> ancestors,
    List<String> recipients,
    Optional<Instant> date,
    String body) {
  enum Kind {
    /** Its date is when it was sent. */
    MAIL,
    /** A commit that git wrote in the form of a mail. Its date is when it was first written. */
    FORMATTED_COMMIT,
    /** A commit in a log, or a bare diff. Its subject has no tags. */
    PLAIN
  }

  static Message plain(String origin, int firstLine, String subject, String author, String body) {
    return new Message(
        Kind.PLAIN,
        origin,
        firstLine,
        subject,
        author,
        "",
        List.of(),
        List.of(),
        Optional.empty(),
        body);
  }

  Message with(String newSubject, String newBody) {
    return new Message(
        kind,
        origin,
        firstLine,
        newSubject,
        author,
        messageId,
        ancestors,
        recipients,
        date,
        newBody);
  }
}
