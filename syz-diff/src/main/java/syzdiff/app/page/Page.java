package syzdiff.app.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import syzdiff.app.evidence.BugKind;
import syzdiff.app.evidence.Check;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.store.CrashFolders;
import syzdiff.prog.encoding.BundledText;
import syzdiff.repro.finding.Finding;

/** Assembles the page as one document: markup, styles, scripts and data. */
public final class Page {
  /** An offline page carries findings' files up to these sizes, the most serious findings first. */
  private static final int MAX_FILE_CHARS = 256 << 10;

  private static final long MAX_EMBEDDED_CHARS = 16 << 20;
  private static final long MAX_CORPUS_BYTES = 8 << 20;

  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
  private static final List<String> SCRIPTS =
      List.of(
          UPLOT + "uPlot.iife.min.js",
          "dom.js",
          "series.js",
          "files.js",
          "coverage.js",
          "findings.js",
          "patch.js",
          "charts.js",
          "machines.js",
          "app.js");

  /** A reproducer, or the descriptions that it is written in. */
  private static final Pattern REPRODUCER = Pattern.compile("repro\\..*|.*\\.(txt|const)");

  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  /** A file in an offline page; if it is {@code cut}, this is its end. */
  private record Embedded(String text, boolean cut) {}

  private Page() {}

  /** The page as a server gives it: it keeps itself up to date, and links to the run's files. */
  static String live(Path workdir, RunSnapshot snapshot) {
    return render(snapshot, Map.of("live", true, "corpus", CorpusFile.sample(workdir)));
  }

  /** The page as a file that needs nothing else. */
  public static String offline(Path workdir, RunSnapshot snapshot) throws IOException {
    Path corpus = CorpusFile.of(workdir);
    boolean fits = Files.exists(corpus) && Files.size(corpus) <= MAX_CORPUS_BYTES;
    return render(
        snapshot,
        Map.of(
            "live",
            false,
            "files",
            files(workdir, snapshot.result()),
            "corpus",
            CorpusFile.sample(workdir),
            "corpus_db",
            fits ? Base64.getEncoder().encodeToString(Files.readAllBytes(corpus)) : ""));
  }

  /** Reproducers come first and are never cut, since the page offers them for download. */
  private static Map<String, Embedded> files(Path workdir, RunResult result) throws IOException {
    Map<String, Embedded> files = new LinkedHashMap<>();
    long total = 0;
    for (boolean whole : List.of(true, false)) {
      for (Finding finding : Iterables.concat(result.findings(), result.dismissed())) {
        for (String name : finding.files()) {
          Optional<Path> file =
              CrashFolders.locate(workdir, finding.id(), name).filter(Files::exists);
          if (file.isPresent()
              && whole == REPRODUCER.matcher(name).matches()
              && total < MAX_EMBEDDED_CHARS) {
            String text = new String(Files.readAllBytes(file.get()), UTF_8);
            int start = whole ? 0 : Math.max(0, text.length() - MAX_FILE_CHARS);
            files.put(finding.id() + "/" + name, new Embedded(text.substring(start), start > 0));
            total += text.length() - start;
          }
        }
      }
    }
    return files;
  }

  private static String render(RunSnapshot snapshot, Map<String, ?> extras) {
    Map<String, Object> data = new HashMap<>(extras);
    data.put("result", snapshot.result());
    data.put("details", snapshot.details());
    data.put("checks", Maps.toMap(EnumSet.allOf(Check.class), Check::phrase));
    data.put("bug_kinds", Maps.toMap(EnumSet.allOf(BugKind.class), BugKind::phrase));
    String script = SCRIPTS.stream().map(Page::resource).collect(Collectors.joining("\n"));
    Map<String, String> slots =
        Map.of(
            "style",
            resource(UPLOT + "uPlot.min.css") + resource("page.css"),
            "script",
            script,
            "digest",
            Base64.getEncoder()
                .encodeToString(Hashing.sha256().hashString(script, UTF_8).asBytes()),
            // With no "<" in it, the data cannot end its element.
            "data",
            ResultFiles.json(data).replace("<", "\\u003c"));
    return SLOT.matcher(resource("page.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
  }

  private static String resource(String name) {
    return BundledText.of(Page.class, name);
  }
}
