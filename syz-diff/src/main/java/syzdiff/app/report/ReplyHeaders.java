package syzdiff.app.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.james.mime4j.codec.EncoderUtil;
import org.apache.james.mime4j.util.MimeUtil;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.RunResult;
import syzdiff.app.text.PlainText;

/** The headers of a reply to all: to the patch that is blamed, or else to the series. */
final class ReplyHeaders {
  private static final Pattern MESSAGE_ID = Pattern.compile("<[!-~&&[^<>]]{1,900}>");
  private static final Pattern ADDRESS = Pattern.compile("[\\w.+='%-]{1,64}@[\\w.-]{1,255}");

  private ReplyHeaders() {}

  static List<String> of(RunResult result) {
    Provenance.SeriesInfo series = result.provenance().series();
    if (series == null) {
      return List.of(subject("syz-diff result"));
    }
    Optional<Provenance.PatchInfo> blamed = blamed(result, series);
    List<String> headers = new ArrayList<>();
    headers.add(
        subject("Re: " + blamed.map(Provenance.PatchInfo::subject).orElse(series.subject())));
    Optional<String> author =
        blamed.flatMap(patch -> address(patch.author())).or(() -> address(series.author()));
    author.ifPresent(address -> headers.add("To: " + address));
    Set<String> copies = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    // Each patch of a series may have gone to other people. The first stands for a cover letter.
    blamed
        .or(() -> series.patches().stream().findFirst())
        .ifPresent(patch -> copies.addAll(patch.recipients()));
    address(series.author()).ifPresent(copies::add);
    author.ifPresent(copies::remove);
    copies.removeIf(ADDRESS.asMatchPredicate().negate());
    if (!copies.isEmpty()) {
      headers.add("Cc: " + String.join(",\n ", copies));
    }
    List<String> thread =
        Stream.concat(
                Stream.of(series.messageId()), blamed.map(Provenance.PatchInfo::messageId).stream())
            .filter(MESSAGE_ID.asMatchPredicate())
            .distinct()
            .toList();
    if (!thread.isEmpty()) {
      headers.add("In-Reply-To: " + thread.getLast());
      headers.add("References: " + String.join("\n ", thread));
    }
    return headers;
  }

  /** The patch behind the most serious finding, unless another patch could be the cause. */
  private static Optional<Provenance.PatchInfo> blamed(
      RunResult result, Provenance.SeriesInfo series) {
    return result.findings().stream()
        .flatMap(finding ->
            result.blame().stream().filter(blame -> blame.finding().equals(finding.id())))
        .findFirst()
        .filter(blame -> blame.skipped().isEmpty() && blame.of() == series.patches().size())
        .map(blame -> series.patches().get(blame.patch() - 1));
  }

  private static Optional<String> address(String from) {
    return ADDRESS.matcher(from).results().map(MatchResult::group).reduce((first, last) -> last);
  }

  private static String subject(String text) {
    int used = "Subject: ".length();
    String encoded =
        EncoderUtil.encodeIfNecessary(PlainText.line(text), EncoderUtil.Usage.TEXT_TOKEN, used);
    return "Subject: " + MimeUtil.fold(encoded, used).replace("\r\n", "\n");
  }
}
