package syzdiff.patchfocus.compare;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.google.common.collect.Comparators;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.Disassembler;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.SourceLine;

/** Decides whether two builds of a function are the same instructions. */
record CodeComparison(Names patched, Names base, LineEdits edits) {
  /** The compiler may load __LINE__ this many bytes away from the rest of that line's code. */
  private static final int NEARBY_BYTES = 48;

  /** A macro call that spans lines may take its __LINE__ from any of them. */
  private static final int NEARBY_LINES = 4;

  /** The kernel's own addresses are this far from its physical ones: __START_KERNEL_map. */
  private static final long KERNEL_MAP = 0xffffffff80000000L;

  /** From most alike to least. */
  enum Likeness {
    SAME,
    /** Equal but for what some addresses lead to, such as an edited string. */
    OTHER_TARGETS,
    OTHER_INSTRUCTIONS
  }

  Likeness compare(Symbol inPatched, Symbol inBase) {
    List<Symbol> ours = patched.binary().symbols().parts(inPatched);
    List<Symbol> theirs = base.binary().symbols().parts(inBase);
    if (ours.size() != theirs.size()) {
      return Likeness.OTHER_INSTRUCTIONS;
    }
    Likeness main = comparePart(ours.getFirst(), theirs.getFirst());
    return ours.size() == 1
        ? main
        : Comparators.max(main, comparePart(ours.getLast(), theirs.getLast()));
  }

  /** Whether two different numbers are addresses of the same thing. */
  boolean sameTarget(long ours, long theirs) {
    boolean addresses =
        (patched.isAddress(ours) && base.isAddress(theirs))
            || (patched.mayBePerCpu(ours) && base.mayBePerCpu(theirs));
    return (addresses && patched.hashOf(ours) == base.hashOf(theirs))
        || (ours != theirs
            && (samePlace(ours, theirs) || samePlace(ours + KERNEL_MAP, theirs + KERNEL_MAP)));
  }

  /** Whether two numbers differ as a line number in any of their bytes would. */
  boolean differsByLineShift(long ours, long theirs) {
    long difference = ours - theirs;
    long shift = difference >> (Long.numberOfTrailingZeros(difference) & ~7);
    return shift == (int) shift && edits.harmlessShifts().contains((int) shift);
  }

  /** The bounds of sections and arrays belong to whatever happens to lie there. */
  private boolean samePlace(long ours, long theirs) {
    // Such an address may lie between sections.
    return Math.abs(ours) >= 1 << 20
        && !Collections.disjoint(patched.placesOf(ours), base.placesOf(theirs));
  }

  private Likeness comparePart(Symbol ours, Symbol theirs) {
    if (ours.size() != theirs.size()) {
      return Likeness.OTHER_INSTRUCTIONS;
    }
    Disassembler left = new Disassembler(patched.binary().image(), ours.address(), ours.size());
    Disassembler right = new Disassembler(base.binary().image(), theirs.address(), theirs.size());
    Likeness likeness = Likeness.SAME;
    while (left.hasNext() && likeness != Likeness.OTHER_INSTRUCTIONS) {
      Instruction instruction = left.next();
      int from = (int) (instruction.getIP() - ours.address());
      int to = from + instruction.getLength();
      if (!Arrays.equals(left.bytes(), from, to, right.bytes(), from, to)) {
        likeness = Comparators.max(likeness, compare(instruction, right.at(from), ours));
      } else if (!sameAbsoluteTargets(instruction)) {
        likeness = Likeness.OTHER_TARGETS;
      }
    }
    return likeness;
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

  private Likeness compare(Instruction ours, Instruction theirs, Symbol part) {
    if (ours.getCode() != theirs.getCode()
        || ours.getLength() != theirs.getLength()
        || ours.getLockPrefix() != theirs.getLockPrefix()
        || ours.getMemoryBase() != theirs.getMemoryBase()
        || ours.getMemoryIndex() != theirs.getMemoryIndex()
        || ours.getMemoryIndexScale() != theirs.getMemoryIndexScale()) {
      return Likeness.OTHER_INSTRUCTIONS;
    }
    Likeness likeness = Likeness.SAME;
    for (int operand = 0; operand < ours.getOpCount(); operand++) {
      int kind = ours.getOpKind(operand);
      long value = Disassembler.valueOf(ours, operand);
      long other = Disassembler.valueOf(theirs, operand);
      if (kind != theirs.getOpKind(operand)
          || ours.getOpRegister(operand) != theirs.getOpRegister(operand)
          || (kind == OpKind.NEAR_BRANCH64 && part.contains(value))) {
        return Likeness.OTHER_INSTRUCTIONS;
      }
      boolean field = kind == OpKind.MEMORY && isField(ours);
      if (value != other
          && (field || !sameTarget(value, other))
          && !isMovedLineNumber(ours, theirs, operand)) {
        if (field || !mayBeLinked(patched, value) || !mayBeLinked(base, other)) {
          return Likeness.OTHER_INSTRUCTIONS;
        }
        likeness = Likeness.OTHER_TARGETS;
      }
    }
    return likeness;
  }

  /** The linker computes addresses, and sizes from them, but no small numbers. */
  private static boolean mayBeLinked(Names build, long value) {
    return Math.abs(value) >= 1 << 16 || (value >= 1 << 12 && build.mayBePerCpu(value));
  }

  /** A small offset from a register could pass for a per-CPU address. */
  private static boolean isField(Instruction instruction) {
    return !instruction.hasSegmentPrefix()
        && !instruction.isIPRelativeMemoryOperand()
        && Math.abs(instruction.getMemoryDisplacement64()) < 1 << 12;
  }

  /** A line number is near the line of its code, and has moved by as much as that line. */
  private boolean isMovedLineNumber(Instruction ours, Instruction theirs, int operand) {
    boolean loads = ours.getMnemonic() == Mnemonic.MOV || ours.getMnemonic() == Mnemonic.PUSH;
    if (!loads || !Disassembler.isImmediate(ours.getOpKind(operand))) {
      return false;
    }
    long value = ours.getImmediate(operand);
    long other = theirs.getImmediate(operand);
    if (differsByLineShift(value, other)) {
      return true;
    }
    Long2ObjectMap<SourceLine> after = linesAround(patched, ours);
    Long2ObjectMap<SourceLine> before = linesAround(base, theirs);
    SourceLine own = after.get(ours.getIP());
    if (own != null && edits.isEdited().test(own)) {
      return false;
    }
    return after.long2ObjectEntrySet().stream()
        .anyMatch(entry -> {
          SourceLine now = entry.getValue();
          SourceLine then = before.get(entry.getLongKey() - ours.getIP() + theirs.getIP());
          return then != null
              && Math.abs(now.line() - value) <= NEARBY_LINES
              && now.line() - then.line() == value - other;
        });
  }

  private static Long2ObjectMap<SourceLine> linesAround(Names build, Instruction instruction) {
    long at = instruction.getIP();
    return build
        .binary()
        .debugInfo()
        .linesAt(LongStream.range(at - NEARBY_BYTES, at + NEARBY_BYTES).toArray());
  }
}
