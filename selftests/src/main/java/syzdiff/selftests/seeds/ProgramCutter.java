package syzdiff.selftests.seeds;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/** Cuts the calls of a whole test into short programs. */
final class ProgramCutter {
  /** This leaves room for the calls that make a piece's resources, and for mutation. */
  private static final int MAX_PIECE = 30;

  private static final int MIN_PIECE = 4;

  /** Tests loop. More calls of one kind on the same resources teach nothing new. */
  private static final int MAX_REPEATS = 8;

  private record Use(Syscall syscall, BitSet variables) {}

  private final List<Call> calls;
  private final Dependencies dependencies;
  private final Map<Integer, Integer> lastUse = new HashMap<>();

  private ProgramCutter(List<Call> calls) {
    this.calls = calls;
    this.dependencies = new Dependencies(calls);
    for (int i = 0; i < calls.size(); i++) {
      for (int variable : calls.get(i).usedVariables().stream().toArray()) {
        lastUse.put(variable, i);
      }
    }
  }

  /** Each variable must be defined once. */
  static List<Program> cut(List<Call> all) {
    Multiset<Use> seen = HashMultiset.create();
    List<Call> calls = new ArrayList<>();
    for (Call call : all) {
      if (!call.definedVariables().isEmpty()
          || seen.add(new Use(call.syscall(), call.usedVariables()), 1) < MAX_REPEATS) {
        calls.add(call);
      }
    }
    return new ProgramCutter(calls).pieces();
  }

  /** Gives the pointees their addresses. */
  static Program placed(List<Call> calls) {
    Allocator memory = new Allocator();
    return new Program(calls.stream().map(memory::place).toList());
  }

  /** A piece ends where none of its resources is used again, or else at its limit. */
  private List<Program> pieces() {
    List<Program> pieces = new ArrayList<>();
    BitSet piece = new BitSet();
    int own = 0;
    int neededUntil = 0;
    for (int i = 0; i < calls.size(); i++) {
      piece.or(dependencies.withCreators(i));
      own++;
      for (int variable : calls.get(i).definedVariables().stream().toArray()) {
        neededUntil = Math.max(neededUntil, lastUse.getOrDefault(variable, i));
      }
      if (i == calls.size() - 1 || own == MAX_PIECE || (own >= MIN_PIECE && neededUntil <= i)) {
        pieces.add(placed(piece.stream().limit(Program.MAX_CALLS).mapToObj(calls::get).toList()));
        piece.clear();
        own = 0;
      }
    }
    return pieces;
  }
}
