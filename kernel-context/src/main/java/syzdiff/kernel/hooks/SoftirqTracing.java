package syzdiff.kernel.hooks;

import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.Disassembler;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;

/**
 * KCOV records nothing while a task serves a softirq, and that is where the packets that it sends
 * to itself are received. Clearing one bit in KCOV's own test of the preempt count lifts this.
 */
final class SoftirqTracing {
  /** The NMI, hardirq and softirq bits of the preempt count, which {@code in_task()} tests. */
  private static final int NOT_IN_TASK = 0xff0100;

  private static final Pattern RECORDERS =
      Pattern.compile("__sanitizer_cov_trace_.*|write_comp_data|check_kcov_mode");

  private SoftirqTracing() {}

  /** The physical addresses of the bytes that hold the softirq bit, and nothing else. */
  static int[] maskBytes(KernelBinary binary) {
    IntList found = new IntArrayList();
    for (Symbol function : binary.symbols().functions()) {
      if (RECORDERS.matcher(function.name()).matches()) {
        for (var code = new Disassembler(binary.image(), function.address(), function.size());
            code.hasNext(); ) {
          Instruction instruction = code.next();
          if (testsContext(instruction)) {
            found.add(TextEdits.physical(instruction.getNextIP() - Integer.BYTES + 1));
          }
        }
      }
    }
    return found.toIntArray();
  }

  private static boolean testsContext(Instruction instruction) {
    return (instruction.getMnemonic() == Mnemonic.TEST || instruction.getMnemonic() == Mnemonic.AND)
        && instruction.getOp1Kind() == OpKind.IMMEDIATE32
        && instruction.getImmediate32() == NOT_IN_TASK;
  }
}
