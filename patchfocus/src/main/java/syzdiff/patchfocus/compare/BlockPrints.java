package syzdiff.patchfocus.compare;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.Disassembler;
import syzdiff.patchfocus.binary.Symbol;

/**
 * A hash of each block of a function. It leaves out what any edit elsewhere in the function may
 * change: registers, stack slots, the order of instructions and the sense of branches.
 */
record BlockPrints(long[] prints) {
  static BlockPrints of(Names build, Symbol function) {
    ControlFlow flow = build.binary().scan(function);
    long[] prints = new long[flow.size()];
    for (int block = 0; block < prints.length; block++) {
      long start = flow.starts()[block];
      Disassembler code =
          new Disassembler(build.binary().image(), start, flow.ends()[block] - start);
      while (code.hasNext()) {
        prints[block] += print(build, code.next());
      }
    }
    return new BlockPrints(prints);
  }

  /** The blocks that the other build has no counterpart for. */
  IntList missingFrom(BlockPrints other) {
    Multiset<Long> theirs = HashMultiset.create();
    for (long print : other.prints) {
      theirs.add(print);
    }
    IntList missing = new IntArrayList();
    for (int block = 0; block < prints.length; block++) {
      if (prints[block] != 0 && !theirs.remove(prints[block])) {
        missing.add(block);
      }
    }
    return missing;
  }

  /** From 0 to 1. */
  double similarity(BlockPrints other) {
    int differing = missingFrom(other).size() + other.missingFrom(this).size();
    return 1 - differing / (double) (prints.length + other.prints.length);
  }

  private static long print(Names build, Instruction instruction) {
    int flow = instruction.getFlowControl();
    if (flow == FlowControl.CONDITIONAL_BRANCH || flow == FlowControl.UNCONDITIONAL_BRANCH) {
      return 0;
    }
    int base = instruction.getMemoryBase();
    boolean stack =
        base == Register.RSP || (base == Register.RBP && instruction.getMemoryDisplacement64() < 0);
    long operands = 0;
    for (int operand = 0; operand < instruction.getOpCount(); operand++) {
      int kind = instruction.getOpKind(operand);
      if (kind != OpKind.REGISTER && !(kind == OpKind.MEMORY && stack)) {
        long value = Disassembler.valueOf(instruction, operand);
        operands = 31 * operands + 1 + (build.isAddress(value) ? build.hashOf(value) : value);
      }
    }
    int mnemonic = instruction.getMnemonic();
    boolean shuffles = mnemonic == Mnemonic.NOP || (operands == 0 && mnemonic == Mnemonic.MOV);
    return shuffles ? 0 : HashCommon.murmurHash3(operands * 4099 + mnemonic);
  }
}
