package syzdiff.kernel.config;

import java.nio.file.Path;
import java.util.Map;
import syzdiff.patchfocus.source.Kconfig;

/** The options that a kernel was built with, from the {@code .config} in its build directory. */
public record BuildOptions(Map<String, String> values) {

  /** Reads them. A missing file gives options that are not {@link #known}. */
  public static BuildOptions read(Path kernelObj) {
    return new BuildOptions(Kconfig.read(kernelObj.resolve(".config")).withoutPrefix());
  }

  public boolean known() {
    return !values.isEmpty();
  }

  /** Whether the option, named without {@code CONFIG_}, is built in. */
  public boolean has(String option) {
    return "y".equals(values.get(option));
  }

  /** Whether the option is known not to be built in. */
  public boolean lacks(String option) {
    return known() && !has(option);
  }
}
