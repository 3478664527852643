package syzdiff.executor.guest;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Whose rights a program has. */
public enum Sandbox {
  /** Root, less the few capabilities that could cut the guest off. */
  NONE,
  /** The user nobody. */
  SETUID,
  /** Root of a user namespace that owns its network. */
  NAMESPACE;

  /** The spelling in configs and reproducer headers. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static Optional<Sandbox> labelled(String label) {
    return Arrays.stream(values()).filter(sandbox -> sandbox.label().equals(label)).findFirst();
  }
}
