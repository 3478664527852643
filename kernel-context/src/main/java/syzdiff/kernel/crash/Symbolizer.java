package syzdiff.kernel.crash;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.crash.Addr2Line.Place;
import syzdiff.kernel.crash.Addr2Line.Symbol;

/**
 * Adds files, lines and inlined frames to reports. Thread-safe. Answers are kept, so a crash that
 * repeats starts no process. Symbols are looked up by name, which makes KASLR irrelevant.
 */
public final class Symbolizer {
  private static final Logger LOG = LoggerFactory.getLogger(Symbolizer.class);

  /** The guest chooses the addresses, so what is remembered of them has a limit. */
  private static final int MAX_REMEMBERED = 50_000;

  /** A function whose file is known, which shows where the source tree was during the build. */
  private static final String LANDMARK = "start_kernel";

  private static final String LANDMARK_FILE = "init/main.c";

  /** Generated headers lie in the build folder, which may be anywhere. */
  private static final Pattern BUILD_FOLDER =
      Pattern.compile("^/.*?/(?=(arch/[^/]+/)?include/generated/)");

  private final Path vmlinux;
  private final Addr2Line tool;
  private final Map<String, List<Symbol>> symbols = new HashMap<>();
  private final Map<Long, List<Place>> known = new HashMap<>();
  private String sourceRoot = "";
  private boolean warned;

  public Symbolizer(Path vmlinux) {
    this.vmlinux = vmlinux;
    tool = new Addr2Line(vmlinux);
  }

  /**
   * The report with source positions, or as it was if they cannot be had: a crash is never lost.
   *
   * @param touched whether a frame, whose file is named from the tree's root, is in changed code
   */
  public synchronized Report symbolize(Report report, Predicate<Frame> touched) {
    List<String> lines = report.text().lines().toList();
    List<PrintedFrame> printed = lines.stream().flatMap(line -> frameOf(line).stream()).toList();
    if (printed.isEmpty()) {
      return report;
    }
    try {
      lookUp(printed);
    } catch (IOException | UncheckedIOException | NumberFormatException e) {
      if (!warned) {
        LOG.warn("Stacks of {} get no lines (is binutils installed?): {}", vmlinux, e.getMessage());
        warned = true;
      }
      return report;
    }
    Map<Frame, List<Frame>> resolved = new HashMap<>();
    StringBuilder text = new StringBuilder();
    for (String line : lines) {
      Optional<PrintedFrame> frame = frameOf(line);
      List<Frame> chain = frame.map(found -> resolve(found, touched)).orElse(List.of());
      if (!chain.isEmpty()) {
        resolved.putIfAbsent(frame.orElseThrow().frame(), chain);
      }
      annotate(line, chain, text);
    }
    List<Frame> frames =
        report.frames().stream()
            .flatMap(frame -> resolved.getOrDefault(frame, List.of(frame)).stream())
            .toList();
    return new Report(
        report.title(),
        report.altTitles(),
        report.kind(),
        report.corrupted(),
        frames,
        text.toString());
  }

  private static Optional<PrintedFrame> frameOf(String line) {
    return line.strip().startsWith("? ") ? Optional.empty() : PrintedFrame.within(line);
  }

  private static void annotate(String line, List<Frame> chain, StringBuilder text) {
    if (chain.isEmpty()) {
      text.append(line).append('\n');
      return;
    }
    if (PrintedFrame.ofStackLine(line).isPresent()) {
      String indent = line.substring(0, line.length() - line.stripLeading().length());
      for (Frame inlined : chain.subList(0, chain.size() - 1)) {
        text.append(indent).append(inlined.function()).append(position(inlined)).append('\n');
      }
    }
    text.append(line).append(position(chain.getLast())).append('\n');
  }

  private static String position(Frame frame) {
    return " %s:%d%s%s"
        .formatted(
            frame.file(),
            frame.line(),
            frame.inlined() ? " [inline]" : "",
            frame.touched() ? Report.TOUCHED_MARK : "");
  }

  private void lookUp(List<PrintedFrame> printed) throws IOException {
    if (symbols.isEmpty()) {
      symbols.putAll(tool.symbols());
    }
    if (known.size() > MAX_REMEMBERED) {
      known.clear();
    }
    List<Long> landmarks =
        symbols.getOrDefault(LANDMARK, List.of()).stream().map(Symbol::address).toList();
    Set<Long> wanted = new HashSet<>(landmarks);
    printed.forEach(frame -> address(frame).ifPresent(wanted::add));
    wanted.removeAll(known.keySet());
    if (wanted.isEmpty()) {
      return;
    }
    known.putAll(tool.places(wanted));
    landmarks.stream()
        .flatMap(address -> known.getOrDefault(address, List.of()).stream())
        .map(place -> normalised(place.file()))
        .filter(file -> file.endsWith(LANDMARK_FILE))
        .findFirst()
        .ifPresent(file -> sourceRoot = file.substring(0, file.length() - LANDMARK_FILE.length()));
  }

  private Optional<Long> address(PrintedFrame frame) {
    List<Symbol> named = symbols.getOrDefault(frame.symbol(), List.of());
    // A return address belongs to the line after the call, or even to the next function.
    long offset = frame.exact() || frame.offset() == 0 ? frame.offset() : frame.offset() - 1;
    return named.stream()
        .filter(symbol -> named.size() == 1 || symbol.size() == frame.size())
        .findFirst()
        .map(symbol -> symbol.address() + offset);
  }

  private List<Frame> resolve(PrintedFrame printed, Predicate<Frame> touched) {
    List<Place> places =
        address(printed).map(address -> known.getOrDefault(address, List.of())).orElse(List.of());
    List<Frame> chain = new ArrayList<>();
    for (Place place : places) {
      boolean inlined = chain.size() < places.size() - 1;
      String file = normalised(place.file());
      file =
          file.startsWith(sourceRoot)
              ? file.substring(sourceRoot.length())
              : BUILD_FOLDER.matcher(file).replaceFirst("");
      String function = Functions.withoutSuffix(inlined ? place.function() : printed.symbol());
      Frame plain = new Frame(function, printed.offset(), file, place.line(), inlined, false);
      chain.add(
          new Frame(function, plain.offset(), file, plain.line(), inlined, touched.test(plain)));
    }
    return chain;
  }

  private static String normalised(String file) {
    return com.google.common.io.Files.simplifyPath(file);
  }
}
