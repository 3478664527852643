package syzdiff.patchfocus.binary;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import syzdiff.patchfocus.binary.BlockBuilder.Ending;

/** Decodes one function, and tells a {@link BlockBuilder} where control goes. */
final class FunctionScanner {
  private final KernelBinary binary;
  private final Image image;
  private final Symbols symbols;
  private final Conventions conventions;
  private final Symbol function;
  private final BlockBuilder blocks;
  private final PointerOrigins origins = new PointerOrigins();
  private final List<Site> sites = new ArrayList<>();

  FunctionScanner(KernelBinary binary, Conventions conventions, Symbol function) {
    this.binary = binary;
    image = binary.image();
    symbols = binary.symbols();
    this.conventions = conventions;
    this.function = function;
    blocks = new BlockBuilder(symbols.parts(function));
  }

  ControlFlow scan() {
    for (Symbol part : symbols.parts(function)) {
      Disassembler code = new Disassembler(image, part.address(), part.size());
      while (code.hasNext()) {
        visit(code.next());
      }
    }
    return blocks.build(function, sites);
  }

  private void visit(Instruction instruction) {
    long next = instruction.getNextIP();
    int flow = instruction.getFlowControl();
    long hidden = conventions.hiddenJump(instruction.getIP());
    if (hidden != 0 && blocks.contains(hidden)) {
      blocks.jump(next, hidden);
    }
    switch (flow) {
      case FlowControl.CALL -> call(instruction);
      case FlowControl.INDIRECT_CALL -> sites.add(origins.callThroughOperand(instruction));
      case FlowControl.CONDITIONAL_BRANCH, FlowControl.UNCONDITIONAL_BRANCH ->
          branch(instruction, flow == FlowControl.CONDITIONAL_BRANCH || hidden != 0);
      case FlowControl.INDIRECT_BRANCH -> indirectBranch(instruction);
      case FlowControl.RETURN -> blocks.end(next, Ending.LEAVES);
      case FlowControl.EXCEPTION, FlowControl.INTERRUPT -> blocks.end(next, Ending.TRAPS);
      default -> origins.observe(instruction);
    }
    for (int operand = 0; operand < instruction.getOpCount(); operand++) {
      visitOperand(instruction, operand);
    }
  }

  private void visitOperand(Instruction instruction, int operand) {
    int kind = instruction.getOpKind(operand);
    boolean immediate = Disassembler.isImmediate(kind);
    if (!immediate && kind != OpKind.MEMORY) {
      return;
    }
    long value = Disassembler.valueOf(instruction, operand);
    if (binary.isAddress(value)) {
      Symbol symbol = symbols.at(value);
      // Comparing a pointer with a table only checks an object's kind.
      boolean compared = immediate && instruction.getMnemonic() == Mnemonic.CMP;
      if (symbol != null && !compared && !blocks.contains(value)) {
        sites.add(new Site.Reference(instruction.getIP(), symbol));
      }
    } else if (immediate
        && (instruction.getMnemonic() == Mnemonic.CMP
            || instruction.getMnemonic() == Mnemonic.TEST)) {
      sites.add(new Site.Comparison(instruction.getIP(), value));
    }
  }

  private void call(Instruction instruction) {
    long callee = instruction.getNearBranchTarget();
    if (callee != 0 && callee == conventions.tracePc()) {
      blocks.point(instruction.getIP(), instruction.getNextIP());
    } else {
      transfer(instruction, callee);
    }
  }

  private void transfer(Instruction instruction, long callee) {
    int register = conventions.thunkRegister(callee);
    if (register >= 0) {
      sites.add(origins.callThroughRegister(instruction, register));
    } else if (!conventions.isPlumbing(callee)) {
      sites.add(new Site.Call(instruction.getIP(), callee));
    }
  }

  private void branch(Instruction instruction, boolean conditional) {
    long next = instruction.getNextIP();
    long target = instruction.getNearBranchTarget();
    if (blocks.contains(target)) {
      blocks.jump(next, target);
      if (!conditional) {
        blocks.end(next, Ending.JUMPS);
      }
      return;
    }
    Section section = image.sectionAt(target);
    if (section != null && section.name().startsWith(".altinstr")) {
      // A test of a CPU feature, which is patched at boot to go on or to jump.
      blocks.end(next, Ending.UNKNOWN);
    } else {
      transfer(instruction, target);
      blocks.end(next, conditional ? Ending.MAY_LEAVE : Ending.LEAVES);
    }
  }

  private void indirectBranch(Instruction instruction) {
    long next = instruction.getNextIP();
    boolean table = false;
    if (instruction.getOp0Kind() == OpKind.MEMORY && instruction.getMemoryBase() == Register.NONE) {
      ByteBuffer entries = image.read(instruction.getMemoryDisplacement64(), Integer.MAX_VALUE);
      for (int at = 0; at + 8 <= entries.limit() && blocks.contains(entries.getLong(at)); at += 8) {
        blocks.jump(next, entries.getLong(at));
        table = true;
      }
    }
    if (!table) {
      sites.add(origins.callThroughOperand(instruction));
    }
    blocks.end(next, table ? Ending.JUMPS : Ending.UNKNOWN);
  }
}
