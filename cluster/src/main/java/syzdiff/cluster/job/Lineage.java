package syzdiff.cluster.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.Locale;
import syzdiff.patchfocus.series.Series;

/**
 * What the versions of a series have in common, and which of them this is.
 *
 * @param key a hash of the queue, the author's address and the title; empty for a bare diff
 */
public record Lineage(String key, int version) {
  static Lineage of(Series series, String queue) {
    String author = series.author();
    if (author.isEmpty()) {
      return new Lineage("", 1);
    }
    String address = author.substring(author.lastIndexOf('<') + 1).replace(">", "").strip();
    String identity = queue + "\n" + (address + "\n" + series.title()).toLowerCase(Locale.ROOT);
    return new Lineage(Hashing.sha256().hashString(identity, UTF_8).toString(), series.version());
  }
}
