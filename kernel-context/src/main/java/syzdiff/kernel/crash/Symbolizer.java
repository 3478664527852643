package syzdiff.kernel.crash;

import com.google.common.base.Suppliers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.kernel.crash.FramePlaces.Place;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.dwarf.InlinedCall;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.prog.error.UserException;

/**
 * Adds files, lines and inlined frames to reports. Thread-safe. Symbols are looked up by name,
 * which makes KASLR irrelevant.
 */
public final class Symbolizer {
  private static final Logger LOG = LoggerFactory.getLogger(Symbolizer.class);

  private final Path vmlinux;
  private final Supplier<FramePlaces> places;
  private boolean warned;

  public Symbolizer(Path vmlinux) {
    this.vmlinux = vmlinux;
    places = Suppliers.memoize(() -> new FramePlaces(KernelBinary.open(vmlinux)));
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
    Map<PrintedFrame, Place> found;
    try {
      found = places.get().of(printed);
    } catch (UserException | IndexOutOfBoundsException | IllegalArgumentException e) {
      if (!warned) {
        LOG.warn("Stacks of {} get no lines: {}", vmlinux, e.getMessage());
        warned = true;
      }
      return report;
    }
    Map<Frame, List<Frame>> resolved = new HashMap<>();
    StringBuilder text = new StringBuilder();
    for (String line : lines) {
      Optional<PrintedFrame> frame = frameOf(line);
      List<Frame> chain =
          frame
              .flatMap(each ->
                  Optional.ofNullable(found.get(each)).map(place -> resolve(each, place, touched)))
              .orElse(List.of());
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

  /** The inlined frames, innermost first, and then the printed one. */
  private static List<Frame> resolve(PrintedFrame printed, Place place, Predicate<Frame> touched) {
    List<Frame> chain = new ArrayList<>();
    SourceLine line = place.line();
    for (InlinedCall call : place.calls()) {
      chain.add(frame(call.callee(), printed.offset(), line, true, touched));
      line = call.from();
    }
    chain.add(frame(printed.symbol(), printed.offset(), line, false, touched));
    return chain;
  }

  private static Frame frame(
      String symbol, long offset, SourceLine at, boolean inlined, Predicate<Frame> touched) {
    String function = Functions.withoutSuffix(symbol);
    Frame plain = new Frame(function, offset, at.path(), at.line(), inlined, false);
    return new Frame(function, offset, at.path(), at.line(), inlined, touched.test(plain));
  }
}
