package syzdiff.patchfocus.lines;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Span;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.source.Statement;

/** Finds the evidence for the statements of one function, in each function that holds its code. */
record StatementMapper(
    KernelBinary binary, Evidence evidence, LineCode code, List<Statement> statements) {

  /** How far to look for the statement that follows an {@code if}. */
  private static final int LOOK_AHEAD = 12;

  /** By host function; the points are empty where that has code but KCOV does not see it. */
  Map<Symbol, LongSet> of(int index, int line) {
    Statement statement = statements.get(index);
    if (statement.isCase() && statement.text().endsWith(":") && index + 1 < statements.size()) {
      return of(index + 1, statements.get(index + 1).first());
    }
    Map<Symbol, List<Span>> own = code.of(line, line);
    if (own.isEmpty()) {
      own = code.of(statement.first(), statement.last());
    }
    Map<Symbol, LongSet> found = ofSpans(own);
    // Equal returns are merged into one, under the line of any of them, so a jump's own code
    // proves nothing. The branch of its "if" does.
    guardOf(index)
        .ifPresent(guard ->
            code.of(statements.get(guard).first(), statements.get(guard).last())
                .forEach((host, condition) -> {
                  if (statement.isJump() || !isMarked(host, statement)) {
                    LongSet taken = ofTakenBranch(binary.flow(host), condition, guard);
                    if (!taken.isEmpty()) {
                      found.put(host, taken);
                    }
                  }
                }));
    return found.isEmpty() && (statement.isJump() || statement.isAssignment())
        ? ofRun(index)
        : found;
  }

  /** Simple statements in a row run together, so the next one with code, or the last, stands in. */
  private Map<Symbol, LongSet> ofRun(int index) {
    for (int step : List.of(1, -1)) {
      for (int at = index + step; isRun(Math.min(at, at - step)); at += step) {
        Statement other = statements.get(at);
        Map<Symbol, LongSet> found = ofSpans(code.of(other.first(), other.last()));
        if (!found.isEmpty() && !other.isJump()) {
          return found;
        }
      }
    }
    return Map.of();
  }

  /** Whether the statement after this one runs exactly when it does. */
  private boolean isRun(int index) {
    if (index < 0 || index + 1 >= statements.size()) {
      return false;
    }
    Statement first = statements.get(index);
    Statement second = statements.get(index + 1);
    return first.indent() == second.indent()
        && !first.isJump()
        && first.text().endsWith(";")
        && second.text().endsWith(";");
  }

  Map<Symbol, LongSet> ofSpans(Map<Symbol, List<Span>> spans) {
    Map<Symbol, LongSet> found = new LinkedHashMap<>();
    spans.forEach((host, own) -> {
      ControlFlow flow = binary.flow(host);
      for (int block : LineCode.blocks(flow, own).stream().toArray()) {
        found
            .computeIfAbsent(host, key -> new LongOpenHashSet(2))
            .addAll(evidence.ofBlock(flow, block));
      }
    });
    return found;
  }

  /** The {@code if} whose body holds this statement, with only simple statements before it. */
  private Optional<Integer> guardOf(int index) {
    int indent = statements.get(index).indent();
    int before = index - 1;
    while (before >= 0
        && statements.get(before).indent() == indent
        && statements.get(before).text().endsWith(";")) {
      before--;
    }
    return before >= 0 && statements.get(before).indent() < indent && statements.get(before).isIf()
        ? Optional.of(before)
        : Optional.empty();
  }

  private boolean isMarked(Symbol host, Statement statement) {
    return spansIn(host, statement).stream().anyMatch(Span::statement);
  }

  /**
   * The body of an {@code if} that ends in a jump is entered by those branches of the condition
   * from which the statement after the body cannot be reached.
   */
  private LongSet ofTakenBranch(ControlFlow flow, List<Span> condition, int guard) {
    BitSet region = new BitSet();
    for (Span span : condition) {
      int block = flow.blockAt(span.start());
      for (; block >= 0 && block < flow.size() && flow.ends()[block] <= span.end(); block++) {
        region.set(block);
      }
    }
    BitSet after = blocksAfter(flow, guard, region);
    LongSet taken = new LongOpenHashSet(2);
    boolean passes = false;
    for (int from : region.stream().toArray()) {
      for (int to : flow.successors()[from]) {
        if (region.get(to) || after.isEmpty()) {
          continue;
        }
        if (Evidence.walk(flow, to, true, region::get).intersects(after)) {
          passes = true;
        } else {
          taken.addAll(evidence.ofEdge(flow, from, to));
        }
      }
    }
    return passes ? taken : LongSet.of();
  }

  private BitSet blocksAfter(ControlFlow flow, int guard, BitSet region) {
    int indent = statements.get(guard).indent();
    return IntStream.range(guard + 1, statements.size())
        .mapToObj(statements::get)
        .dropWhile(statement -> statement.indent() > indent)
        .filter(statement -> !statement.isPunctuation())
        .limit(LOOK_AHEAD)
        .map(statement -> LineCode.blocks(flow, spansIn(flow.function(), statement)))
        .map(blocks -> without(blocks, region))
        .filter(blocks -> !blocks.isEmpty())
        .findFirst()
        .orElseGet(BitSet::new);
  }

  private static BitSet without(BitSet blocks, BitSet others) {
    blocks.andNot(others);
    return blocks;
  }

  private List<Span> spansIn(Symbol host, Statement statement) {
    return code.of(statement.first(), statement.last()).getOrDefault(host, List.of());
  }
}
