package syzdiff.cluster.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.QuiltList;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

/**
 * A series as the storage holds it, whatever form it was submitted in.
 *
 * @param cover the mail that a reply threads under; its diff is empty
 * @param baseCommit empty if the series names none
 * @param notices see {@link Series#notices}; absent from what older releases stored
 * @param missing see {@link Series#missing}; likewise
 */
public record Submission(
    Mail cover,
    String baseCommit,
    List<Mail> patches,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> notices,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> missing) {
  /** A whole series with nothing to remark on. */
  public Submission(Mail cover, String baseCommit, List<Mail> patches) {
    this(cover, baseCommit, patches, List.of(), List.of());
  }

  /**
   * One patch, or the cover letter.
   *
   * @param recipients bare addresses; absent from what older releases stored
   */
  public record Mail(
      String subject,
      String author,
      String messageId,
      byte[] diff,
      @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> recipients) {
    /** One that was mailed to nobody. */
    public Mail(String subject, String author, String messageId, byte[] diff) {
      this(subject, author, messageId, diff, List.of());
    }

    /**
     * All free text is encoded, so that no subject or diff can pass for a header or another mail.
     */
    private String text(String trailer) {
      byte[] body = Bytes.concat(trailer.getBytes(UTF_8), diff);
      return header("Subject", subject)
          + header("From", author)
          + header("Message-Id", messageId)
          + "Cc: "
          + recipients.stream().filter(each -> each.matches("[!-~]+")).collect(joining(",\n "))
          + "\nContent-Transfer-Encoding: base64\n\n"
          + Base64.getMimeEncoder().encodeToString(body)
          + "\n";
    }

    private static String header(String name, String value) {
      String encoded = Base64.getEncoder().encodeToString(value.getBytes(UTF_8));
      return name + ": " + (value.isEmpty() ? "" : "=?UTF-8?B?" + encoded + "?=") + "\n";
    }
  }

  public static Submission of(Series series) {
    return new Submission(
        new Mail(series.subject(), series.author(), series.messageId(), new byte[0]),
        series.baseCommit().orElse(""),
        series.patches().stream()
            .map(patch ->
                new Mail(
                    patch.subject(),
                    patch.author(),
                    patch.messageId(),
                    patch.diff(),
                    patch.recipients()))
            .toList(),
        series.notices(),
        series.missing());
  }

  /** A hash of what decides the two kernels, and of the gaps, as they decide the verdict too. */
  public String digest() {
    Hasher hasher = Hashing.sha256().newHasher().putString(baseCommit + "\n", UTF_8);
    patches.forEach(patch -> hasher.putInt(patch.diff().length).putBytes(patch.diff()));
    missing.forEach(place -> hasher.putString("\nmissing " + place, UTF_8));
    return hasher.hash().toString();
  }

  /** Does what a worker will do, so that a series that cannot travel is refused before it does. */
  public void check() throws IOException {
    Path folder = Files.createTempDirectory("syz-diff-cluster");
    try {
      writeTo(folder);
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** Writes a quilt folder for {@code -patch}, and checks that it reads back as this series. */
  public void writeTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    List<Mail> mails = new ArrayList<>(patches);
    mails.addFirst(cover);
    List<String> names = new ArrayList<>();
    for (Mail mail : mails) {
      String trailer =
          names.isEmpty() && !baseCommit.isEmpty() ? "base-commit: " + baseCommit + "\n" : "";
      names.add(names.size() + ".eml");
      Files.writeString(folder.resolve(names.getLast()), mail.text(trailer));
    }
    new QuiltList(names, notices, missing).writeTo(folder);
    if (!of(PatchReader.read(List.of(folder))).digest().equals(digest())) {
      throw new UserException(
          "the series changes when it is written as mail, as it does if a commit's subject is"
              + " that of a cover letter");
    }
  }
}
