package syzdiff.kernel.build;

import java.util.List;
import syzdiff.kernel.kconfig.KernelConfiguration;

/**
 * A config that builds the files of a patch, as far as that is possible.
 *
 * @param enabled the options that were turned on, with {@code CONFIG_}
 * @param failures for each option that could not be, a sentence that names it, a file and the cause
 */
public record FittedConfig(
    KernelConfiguration kconfig, List<String> enabled, List<String> failures) {
  public FittedConfig {
    enabled = List.copyOf(enabled);
    failures = List.copyOf(failures);
  }
}
