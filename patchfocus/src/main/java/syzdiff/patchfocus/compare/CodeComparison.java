package syzdiff.patchfocus.compare;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.Disassembler;
import syzdiff.patchfocus.binary.Symbol;

/** Decides whether two builds of a function are the same instructions. */
record CodeComparison(Names patched, Names base) {
  /** The compiler may load __LINE__ this many bytes away from the rest of that line's code. */
  private static final int NEARBY_BYTES = 48;

  /** A macro call that spans lines may take its __LINE__ from any of them. */
  private static final int NEARBY_LINES = 4;

  boolean same(Symbol inPatched, Symbol inBase) {
    List<Symbol> ours = patched.binary().symbols().parts(inPatched);
    List<Symbol> theirs = base.binary().symbols().parts(inBase);
    return ours.size() == theirs.size()
        && samePart(ours.getFirst(), theirs.getFirst())
        && (ours.size() == 1 || samePart(ours.getLast(), theirs.getLast()));
  }

  /** Whether two different numbers are addresses of the same thing. */
  boolean sameTarget(long ours, long theirs) {
    boolean addresses =
        (patched.isAddress(ours) && base.isAddress(theirs))
            || (patched.mayBePerCpu(ours) && base.mayBePerCpu(theirs));
    return addresses && patched.hashOf(ours) == base.hashOf(theirs);
  }

  private boolean samePart(Symbol ours, Symbol theirs) {
    if (ours.size() != theirs.size()) {
      return false;
    }
    Disassembler left = new Disassembler(patched.binary().image(), ours.address(), ours.size());
    Disassembler right = new Disassembler(base.binary().image(), theirs.address(), theirs.size());
    while (left.hasNext()) {
      Instruction instruction = left.next();
      int from = (int) (instruction.getIP() - ours.address());
      int to = from + instruction.getLength();
      if (Arrays.equals(left.bytes(), from, to, right.bytes(), from, to)) {
        if (!sameAbsoluteTargets(instruction)) {
          return false;
        }
      } else if (!same(instruction, right.at(from), ours)) {
        return false;
      }
    }
    return true;
  }

  /** An edited string or jump table may well keep its address. */
  private boolean sameAbsoluteTargets(Instruction instruction) {
    boolean immediate = Disassembler.isImmediate(instruction.getOp1Kind());
    if (!immediate && !instruction.isJmpNearIndirect()) {
      return true;
    }
    long value = Disassembler.valueOf(instruction, immediate ? 1 : 0);
    return !patched.isAddress(value) || !base.isAddress(value) || sameTarget(value, value);
  }

  private boolean same(Instruction ours, Instruction theirs, Symbol part) {
    if (ours.getCode() != theirs.getCode()
        || ours.getLength() != theirs.getLength()
        || ours.getLockPrefix() != theirs.getLockPrefix()
        || ours.getMemoryBase() != theirs.getMemoryBase()
        || ours.getMemoryIndex() != theirs.getMemoryIndex()
        || ours.getMemoryIndexScale() != theirs.getMemoryIndexScale()) {
      return false;
    }
    for (int operand = 0; operand < ours.getOpCount(); operand++) {
      int kind = ours.getOpKind(operand);
      long value = Disassembler.valueOf(ours, operand);
      long other = Disassembler.valueOf(theirs, operand);
      if (kind != theirs.getOpKind(operand)
          || ours.getOpRegister(operand) != theirs.getOpRegister(operand)
          || (kind == OpKind.NEAR_BRANCH64 && part.contains(value))) {
        return false;
      }
      boolean field = kind == OpKind.MEMORY && isField(ours);
      if (value != other
          && (field || !sameTarget(value, other))
          && !(isLineNumber(patched, ours, operand) && isLineNumber(base, theirs, operand))) {
        return false;
      }
    }
    return true;
  }

  /** A small offset from a register could pass for a per-CPU address. */
  private static boolean isField(Instruction instruction) {
    return !instruction.hasSegmentPrefix()
        && !instruction.isIPRelativeMemoryOperand()
        && Math.abs(instruction.getMemoryDisplacement64()) < 1 << 12;
  }

  private static boolean isLineNumber(Names build, Instruction instruction, int operand) {
    boolean loads =
        instruction.getMnemonic() == Mnemonic.MOV || instruction.getMnemonic() == Mnemonic.PUSH;
    if (!loads || !Disassembler.isImmediate(instruction.getOpKind(operand))) {
      return false;
    }
    long value = instruction.getImmediate(operand);
    long[] nearby =
        LongStream.range(instruction.getIP() - NEARBY_BYTES, instruction.getIP() + NEARBY_BYTES)
            .toArray();
    return build.binary().debugInfo().linesAt(nearby).values().stream()
        .anyMatch(line -> line.line() > 0 && Math.abs(line.line() - value) <= NEARBY_LINES);
  }
}
