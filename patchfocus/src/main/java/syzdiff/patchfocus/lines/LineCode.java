package syzdiff.patchfocus.lines;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Span;

/** Where in the binary the lines of one file are. */
final class LineCode {
  /**
   * A line of a common header is inlined ten thousand times, and any one copy shows that it ran.
   */
  private static final int MAX_HOSTS = 1_000;

  private final KernelBinary binary;
  private final TreeMap<Integer, List<Span>> byLine = new TreeMap<>();
  private final Map<List<Integer>, Map<Symbol, List<Span>>> known = new HashMap<>();

  LineCode(KernelBinary binary, List<Span> spans) {
    this.binary = binary;
    spans.forEach(span -> byLine.computeIfAbsent(span.line(), line -> new ArrayList<>()).add(span));
  }

  /** The code of a range of lines, by the function of the binary that holds it. */
  Map<Symbol, List<Span>> of(int first, int last) {
    return known.computeIfAbsent(List.of(first, last), key -> group(first, last));
  }

  private Map<Symbol, List<Span>> group(int first, int last) {
    Map<Symbol, List<Span>> hosts = new LinkedHashMap<>();
    for (List<Span> spans : byLine.subMap(first, true, last, true).values()) {
      for (Span span : spans) {
        Symbol host = binary.symbols().functionAt(span.start());
        if (host != null && (hosts.size() < MAX_HOSTS || hosts.containsKey(host))) {
          hosts.computeIfAbsent(host, key -> new ArrayList<>()).add(span);
        }
      }
    }
    return hosts;
  }

  /**
   * The blocks in which this code runs because its statement does. Where the statement's start is
   * marked, that leaves out instructions that were hoisted above a branch.
   */
  static BitSet blocks(ControlFlow flow, List<Span> spans) {
    BitSet code = touched(flow, spans, span -> span.end() > span.start());
    BitSet marked =
        touched(
            flow,
            spans.stream().filter(Span::statement).map(LineCode::start).toList(),
            span -> !isBeforeJoin(flow, span, code));
    return marked.isEmpty() ? code : marked;
  }

  /** An empty statement at the end of one branch has the address of the code after all branches. */
  private static boolean isBeforeJoin(ControlFlow flow, Span span, BitSet code) {
    int block = flow.blockAt(span.start());
    return block >= 0
        && flow.starts()[block] == span.start()
        && flow.predecessors()[block].length > 1
        && !code.get(block);
  }

  private static Span start(Span span) {
    return new Span(span.line(), span.start(), span.start() + 1, true);
  }

  private static BitSet touched(ControlFlow flow, List<Span> spans, Predicate<Span> filter) {
    BitSet blocks = new BitSet();
    for (Span span : spans) {
      int block = filter.test(span) ? flow.blockAt(span.start()) : -1;
      for (; block >= 0 && block < flow.size() && flow.starts()[block] < span.end(); block++) {
        blocks.set(block);
      }
    }
    return blocks;
  }
}
