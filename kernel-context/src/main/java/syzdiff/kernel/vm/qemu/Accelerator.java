package syzdiff.kernel.vm.qemu;

import java.util.Locale;

/** How QEMU runs the guest's code. */
enum Accelerator {
  KVM("host"),

  /**
   * Software emulation. A plain CPU is the quickest to emulate. SMEP and SMAP catch stray uses of
   * user pointers, and without RDRAND the guest waits for entropy.
   */
  TCG("qemu64,+smep,+smap,+rdrand");

  private final String cpu;

  Accelerator(String cpu) {
    this.cpu = cpu;
  }

  String cpu() {
    return cpu;
  }

  String option() {
    return name().toLowerCase(Locale.ROOT);
  }
}
