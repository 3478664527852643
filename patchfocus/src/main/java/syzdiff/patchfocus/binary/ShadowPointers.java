package syzdiff.patchfocus.binary;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import java.util.BitSet;

/** Follows the registers that point into KASAN's shadow memory, through straight-line code. */
final class ShadowPointers {
  private static final long SHADOW_OFFSET = 0xdffffc0000000000L;

  private final BitSet registers = new BitSet();

  /** Takes the next instruction, and says whether its memory operand is in the shadow. */
  boolean observe(Instruction instruction) {
    boolean inShadow =
        registers.get(instruction.getMemoryBase()) || registers.get(instruction.getMemoryIndex());
    int mnemonic = instruction.getMnemonic();
    if (instruction.getOpCount() == 2
        && instruction.getOp0Kind() == OpKind.REGISTER
        && mnemonic != Mnemonic.CMP
        && mnemonic != Mnemonic.TEST) {
      int target = instruction.getOp0Register();
      boolean source =
          switch (instruction.getOp1Kind()) {
            case OpKind.IMMEDIATE64 -> instruction.getImmediate64() == SHADOW_OFFSET;
            case OpKind.REGISTER -> registers.get(instruction.getOp1Register());
            default -> mnemonic == Mnemonic.LEA && inShadow;
          };
      registers.set(target, source || (mnemonic == Mnemonic.ADD && registers.get(target)));
    }
    return inShadow;
  }
}
