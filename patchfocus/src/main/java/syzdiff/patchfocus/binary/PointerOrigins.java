package syzdiff.patchfocus.binary;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.Site.IndirectCall;

/**
 * Remembers which structure field each register and stack slot was last loaded from. It follows
 * address order rather than control flow, which is right for nearly every call through a table.
 */
final class PointerOrigins {
  private record Load(int offset, long address) {}

  private final @Nullable Load[] registers = new Load[16];
  private final Long2ObjectMap<@Nullable Load> stack = new Long2ObjectOpenHashMap<>(4);

  void observe(Instruction instruction) {
    if (instruction.getMnemonic() != Mnemonic.MOV) {
      return;
    }
    if (instruction.getOp0Kind() == OpKind.REGISTER
        && Register.isGPR64(instruction.getOp0Register())) {
      registers[instruction.getOp0Register() - Register.RAX] = origin(instruction, 1);
    } else if (instruction.getOp0Kind() == OpKind.MEMORY && onStack(instruction)) {
      stack.put(instruction.getMemoryDisplacement64(), origin(instruction, 1));
    }
  }

  IndirectCall callThroughOperand(Instruction call) {
    return site(call, origin(call, 0));
  }

  /** {@code register} is numbered as in the instruction set, from 0 for rax. */
  IndirectCall callThroughRegister(Instruction call, int register) {
    return site(call, registers[register]);
  }

  private static IndirectCall site(Instruction call, @Nullable Load load) {
    return load == null
        ? new IndirectCall(call.getIP(), IndirectCall.UNKNOWN, call.getIP())
        : new IndirectCall(call.getIP(), load.offset(), load.address());
  }

  private @Nullable Load origin(Instruction instruction, int operand) {
    if (instruction.getOpKind(operand) == OpKind.REGISTER) {
      int register = instruction.getOpRegister(operand);
      return Register.isGPR64(register) ? registers[register - Register.RAX] : null;
    }
    if (instruction.getOpKind(operand) != OpKind.MEMORY) {
      return null;
    }
    long offset = instruction.getMemoryDisplacement64();
    if (onStack(instruction)) {
      return stack.get(offset);
    }
    boolean field = Register.isGPR64(instruction.getMemoryBase()) && offset >= 0;
    return new Load(field ? (int) offset : IndirectCall.UNKNOWN, instruction.getIP());
  }

  /** Without frame pointers rbp is an ordinary register, but then its offsets are not negative. */
  private static boolean onStack(Instruction instruction) {
    int base = instruction.getMemoryBase();
    return base == Register.RSP
        || (base == Register.RBP && instruction.getMemoryDisplacement64() < 0);
  }
}
