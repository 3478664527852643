package syzdiff.patchfocus.binary;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;

/**
 * The instructions of a function that another thread can tell the order of: its calls, and its
 * reads and writes of memory that is not its stack, its CPU's own or KASAN's. To stop it after each
 * of them is to stop it everywhere.
 */
@Internal
public final class SharedAccesses {
  private static final Set<Integer> NO_ACCESS = Set.of(Mnemonic.LEA, Mnemonic.NOP);
  private static final Set<Integer> READ_ONLY =
      Set.of(Mnemonic.CMP, Mnemonic.TEST, Mnemonic.BT, Mnemonic.PUSH, Mnemonic.CALL);

  /** One such instruction. */
  @Internal
  public sealed interface Access {
    /** The address after it, which is also before KASAN checks the next. */
    long next();
  }

  /**
   * @param field the offset from the pointer, or the address of a variable
   */
  @Internal
  public record Memory(long next, long field, boolean writes) implements Access {}

  /**
   * @param callee 0 for a call through a pointer
   */
  @Internal
  public record Call(long next, long callee) implements Access {}

  private SharedAccesses() {}

  /** Those that ran, by function, for a call that had this coverage. */
  public static Map<Symbol, List<Access>> covered(KernelBinary binary, long[] coverage) {
    LongSet hit = new LongOpenHashSet(coverage);
    Map<Symbol, List<Access>> accesses = new LinkedHashMap<>();
    for (long point : coverage) {
      Symbol function = binary.symbols().functionAt(point);
      if (function != null) {
        accesses.computeIfAbsent(function, key -> in(binary, key, hit::contains));
      }
    }
    return accesses;
  }

  /** All of one function. */
  public static List<Access> in(KernelBinary binary, Symbol function) {
    return in(binary, function, point -> true);
  }

  private static List<Access> in(KernelBinary binary, Symbol function, LongPredicate hit) {
    ControlFlow flow = binary.flow(function);
    BitSet ran = new BitSet();
    for (int block = 0; block < flow.size(); block++) {
      long point = flow.points()[block];
      if (point == 0 ? block == flow.entry() : hit.test(point)) {
        mark(flow, block, ran);
      }
    }
    List<Access> accesses = new ArrayList<>();
    ShadowPointers shadow = new ShadowPointers();
    ran.stream()
        .forEach(block -> {
          long start = flow.starts()[block];
          Disassembler code = new Disassembler(binary.image(), start, flow.ends()[block] - start);
          while (code.hasNext()) {
            Instruction instruction = code.next();
            if (!shadow.observe(instruction)) {
              add(binary, instruction, accesses);
            }
          }
        });
    return accesses;
  }

  /** A block with no coverage point is taken to run with the one before it. */
  private static void mark(ControlFlow flow, int block, BitSet ran) {
    ran.set(block);
    for (int next : flow.successors()[block]) {
      if (flow.points()[next] == 0 && !ran.get(next)) {
        mark(flow, next, ran);
      }
    }
  }

  private static void add(KernelBinary binary, Instruction instruction, List<Access> accesses) {
    long next = instruction.getNextIP();
    int flow = instruction.getFlowControl();
    if (flow == FlowControl.CALL || flow == FlowControl.INDIRECT_CALL) {
      long callee = instruction.getNearBranchTarget();
      if (!binary.isPlumbing(callee)) {
        accesses.add(new Call(next, callee));
      }
    } else if (flow == FlowControl.NEXT && isShared(instruction)) {
      accesses.add(
          new Memory(
              next,
              instruction.getMemoryDisplacement64(),
              instruction.getOp0Kind() == OpKind.MEMORY
                  && !READ_ONLY.contains(instruction.getMnemonic())));
    }
  }

  private static boolean isShared(Instruction instruction) {
    int base = instruction.getMemoryBase();
    return IntStream.range(0, instruction.getOpCount())
            .anyMatch(operand -> instruction.getOpKind(operand) == OpKind.MEMORY)
        && !NO_ACCESS.contains(instruction.getMnemonic())
        && instruction.getSegmentPrefix() != Register.GS
        && base != Register.RSP
        && !(base == Register.RBP && instruction.getMemoryDisplacement64() < 0);
  }
}
