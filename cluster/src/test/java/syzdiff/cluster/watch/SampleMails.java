package syzdiff.cluster.watch;

/** Made-up mails, threaded as git send-email threads them. Patch N changes the file fs/N.c. */
public final class SampleMails {
  private SampleMails() {}

  /** The cover letter of the series with this name. */
  public static String cover(String name, int total, String body) {
    return headers(name, 0, total) + "\n" + body + "\n";
  }

  /** A patch that answers its cover letter, unless it is the only one. */
  public static String patch(String name, int place, int total) {
    return headers(name, place, total)
        + (total == 1 ? "" : "In-Reply-To: " + id(name, 0) + "\n")
        + """

        ---
        --- a/fs/%1$d.c
        +++ b/fs/%1$d.c
        @@ -1 +1 @@
        -old
        +%2$s
        """
            .formatted(place, name);
  }

  public static String id(String name, int place) {
    return "<" + name + "-" + place + "@example.invalid>";
  }

  private static String headers(String name, int place, int total) {
    return """
    From: Sender <sender@example.invalid>
    To: list@example.invalid
    Subject: [PATCH%s] %s: part %d
    Message-ID: %s
    """
        .formatted(total == 1 ? "" : " " + place + "/" + total, name, place, id(name, place));
  }
}
