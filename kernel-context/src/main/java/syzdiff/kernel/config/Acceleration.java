package syzdiff.kernel.config;

import java.util.Locale;
import syzdiff.prog.api.Internal;

/** What the user asks QEMU to run the guest with. */
@Internal
public enum Acceleration {
  /** KVM where it works, and emulation elsewhere. */
  AUTO,
  /** KVM, or else an error. */
  KVM,
  /** Software emulation. */
  TCG;

  /** As in {@code vm.accel}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
