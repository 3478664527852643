package syzdiff.patchfocus.focus;

import com.google.common.base.Ascii;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.InlinedCall;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.Distances;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceFunction;
import syzdiff.patchfocus.source.SourceTree;

/** Says where on the way to some targets the programs turned off. */
record FurthestPoint(KernelBinary binary, SourceTree tree) {
  private static final int MAX_TEXT = 160;

  Optional<String> describe(Distances distances, LongPredicate wasHit) {
    Distances.Measured nearest = null;
    int start = -1;
    for (Distances.Measured function : distances.nearest()) {
      for (int block = 0; block < function.blocks().length; block++) {
        long point = function.flow().points()[block];
        int least = nearest == null ? ControlFlow.FAR : nearest.blocks()[start];
        if (function.blocks()[block] < least && point != 0 && wasHit.test(point)) {
          nearest = function;
          start = block;
        }
      }
    }
    return nearest == null ? Optional.empty() : Optional.of(describe(nearest, start, wasHit));
  }

  private String describe(Distances.Measured function, int start, LongPredicate wasHit) {
    ControlFlow flow = function.flow();
    int[] distances = function.blocks();
    // The blocks up to the next branch are as near, and ran too.
    int block = start;
    for (int steps = 0; steps < flow.size() && flow.successors()[block].length == 1; steps++) {
      int next = flow.successors()[block][0];
      if (distances[next] != distances[block]
          || (flow.points()[next] != 0 && !wasHit.test(flow.points()[next]))) {
        break;
      }
      block = next;
    }
    int last = block;
    boolean branches =
        distances[last] <= 1
            || Arrays.stream(flow.successors()[last])
                .anyMatch(to -> distances[to] < distances[last]);
    // Otherwise the way goes on through a pointer, which led somewhere else.
    long address =
        flow.sites().stream()
            .filter(site -> !branches && flow.blockAt(site.address()) == last)
            .filter(site -> !(site instanceof Site.Comparison))
            .max(Comparator.comparing(site -> site instanceof Site.IndirectCall))
            .map(Site::address)
            .orElse(flow.ends()[last] - 1);
    return lineAt(address)
        .map(line -> describe(flow.function(), line))
        .orElse(flow.function().sourceName());
  }

  private String describe(Symbol host, SourceLine line) {
    CFile file = tree.file(line.path());
    Optional<SourceFunction> function = file.functionAt(line.line());
    String place =
        "%s at %s:%d"
            .formatted(
                function.map(SourceFunction::name).orElse(host.sourceName()),
                line.path(),
                line.line());
    return function.stream()
        .flatMap(found -> file.statements(found).stream())
        .filter(statement -> statement.first() <= line.line() && line.line() <= statement.last())
        .map(
            statement -> statement.text().replaceFirst("^}\\s*+", "").replaceFirst("\\s*+\\{$", ""))
        .map(text -> place + ": " + Ascii.truncate(text, MAX_TEXT, "..."))
        .findFirst()
        .orElse(place);
  }

  /** The line that a header's inline function was called from says more than its own. */
  private Optional<SourceLine> lineAt(long address) {
    DebugInfo debugInfo = binary.debugInfo();
    List<SourceLine> lines =
        Stream.concat(
                Stream.ofNullable(debugInfo.linesAt(new long[] {address}).get(address)),
                debugInfo.inlinedAt(Set.of(address)).getOrDefault(address, List.of()).stream()
                    .map(InlinedCall::from))
            .toList();
    return lines.stream()
        .filter(line -> line.path().endsWith(".c"))
        .findFirst()
        .or(() -> lines.stream().findFirst());
  }
}
