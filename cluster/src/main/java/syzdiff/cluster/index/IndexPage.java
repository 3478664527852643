package syzdiff.cluster.index;

import static java.util.Objects.requireNonNull;

import com.google.common.html.HtmlEscapers;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import syzdiff.app.text.PlainText;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.cluster.job.Job;
import syzdiff.prog.encoding.BundledText;

/** The list as a page with no script. Every value is escaped on its way into a template. */
final class IndexPage {
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  private IndexPage() {}

  static String of(List<Entry> entries) {
    String template = resource("row.html");
    String rows = entries.stream().map(entry -> row(template, entry)).collect(Collectors.joining());
    String counts =
        entries.stream()
            .collect(Collectors.groupingBy(Entry::state, TreeMap::new, Collectors.counting()))
            .entrySet()
            .stream()
            .map(count -> count.getValue() + " " + count.getKey().label())
            .collect(Collectors.joining(", "));
    return fill(resource("index.html"), Map.of("counts", counts, "rows", rows));
  }

  private static String row(String template, Entry entry) {
    Job job = entry.job();
    return fill(
        template,
        Map.of(
            "state", entry.state().label(),
            "href", entry.report() ? " href=\"" + escape(Archive.page(entry)) + "\"" : "",
            "subject", escape(job.subject()),
            "author", escape(job.author()),
            "reason", escape(entry.reason()),
            "when", entry.when(),
            "queue", escape(job.queue()),
            "id", escape(job.id())));
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(PlainText.line(text));
  }

  private static String fill(String template, Map<String, String> slots) {
    return SLOT.matcher(template)
        .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
  }

  private static String resource(String name) {
    return BundledText.of(IndexPage.class, name);
  }
}
