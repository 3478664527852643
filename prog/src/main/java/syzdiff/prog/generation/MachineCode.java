package syzdiff.prog.generation;

import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import syzdiff.prog.random.Dice;

/** Short runs of x86 instructions that a hypervisor has to intercept or emulate. */
final class MachineCode {
  /** Each is the same in 16-, 32- and 64-bit mode. */
  private static final List<String> INSTRUCTIONS =
      List.of(
          "0fa2", // cpuid
          "0f30", // wrmsr
          "0f32", // rdmsr
          "0f31", // rdtsc
          "0f33", // rdpmc
          "0f01c1", // vmcall
          "0f01d9", // vmmcall
          "0f01d1", // xsetbv
          "0f20c0", // mov from cr0
          "0f22c0", // mov to cr0
          "0f22e0", // mov to cr4
          "0f23f8", // mov to dr7
          "0f09", // wbinvd
          "0f05", // syscall
          "ec", // in
          "ee", // out
          "f36e", // rep outsb
          "cc", // int3
          "cf", // iret
          "fb", // sti
          "f4"); // hlt

  /** {@code mov al, imm8}; the next seven opcodes load the other byte registers. */
  private static final int LOAD_REGISTER = 0xb0;

  private MachineCode() {}

  static byte[] make(Dice dice) {
    ByteArrayOutputStream code = new ByteArrayOutputStream();
    for (int i = dice.between(1, 10); i > 0; i--) {
      for (int loads = dice.small(4); loads > 0; loads--) {
        code.write(LOAD_REGISTER + dice.below(8));
        code.write(dice.small(256));
      }
      code.writeBytes(HexFormat.of().parseHex(dice.pick(INSTRUCTIONS)));
    }
    return code.toByteArray();
  }
}
