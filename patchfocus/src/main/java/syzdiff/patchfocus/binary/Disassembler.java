package syzdiff.patchfocus.binary;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.dec.ByteArrayCodeReader;
import com.github.icedland.iced.x86.dec.Decoder;
import java.nio.ByteBuffer;

/** Steps through the instructions of a range. The instruction object is reused for each. */
public final class Disassembler {
  private final long start;
  private final byte[] bytes;
  private final ByteArrayCodeReader reader;
  private final Decoder decoder;
  private final Instruction instruction = new Instruction();

  public Disassembler(Image image, long start, long size) {
    ByteBuffer code = image.read(start, size);
    this.start = start;
    bytes = new byte[code.limit()];
    code.get(0, bytes);
    reader = new ByteArrayCodeReader(bytes);
    decoder = new Decoder(64, reader, start);
  }

  public byte[] bytes() {
    return bytes;
  }

  public boolean hasNext() {
    return reader.canReadByte();
  }

  public Instruction next() {
    decoder.decode(instruction);
    return instruction;
  }

  /** Decodes the instruction that lies this far into the range. */
  public Instruction at(int offset) {
    reader.setPosition(offset);
    decoder.setIP(start + offset);
    return next();
  }

  public static boolean isImmediate(int operandKind) {
    return operandKind >= OpKind.IMMEDIATE8 && operandKind <= OpKind.IMMEDIATE32TO64;
  }

  /** The number in an operand: an immediate, a branch target or a displacement; 0 for others. */
  public static long valueOf(Instruction instruction, int operand) {
    int kind = instruction.getOpKind(operand);
    if (kind == OpKind.MEMORY) {
      return instruction.getMemoryDisplacement64();
    }
    if (kind == OpKind.NEAR_BRANCH64) {
      return instruction.getNearBranchTarget();
    }
    return isImmediate(kind) ? instruction.getImmediate(operand) : 0;
  }
}
