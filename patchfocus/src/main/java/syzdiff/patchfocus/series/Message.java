package syzdiff.patchfocus.series;

/**
 * A mail, a commit or a bare diff, with its transport encoding undone.
 *
 * @param origin where it came from, for error messages
 * @param firstLine the line of the input on which the body starts; 1 if it was encoded
 * @param body as {@link RawText}
 */
record Message(
    String origin, int firstLine, String subject, String author, String messageId, String body) {}
