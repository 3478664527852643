package syzdiff.kernel.setup;

import java.util.ArrayList;
import java.util.List;
import syzdiff.kernel.config.ConfigComparison;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.prog.error.UserException;

/** Checks the files and programs that configs name. */
public final class SetupCheck {
  private SetupCheck() {}

  /**
   * The part that is quick enough to run before every job.
   *
   * @return the warnings, those about differences between the configs among them
   * @throws UserException that lists every problem
   */
  public static List<String> brief(KernelConfig base, KernelConfig patched) {
    List<Diagnosis> found = new ArrayList<>(inspect(base, false));
    found.addAll(inspect(patched, false));
    ConfigComparison.warnings(base, patched).forEach(text -> found.add(Diagnosis.warning(text)));
    return warningsOrThrow(found);
  }

  /** The same for one kernel. */
  public static List<String> brief(KernelConfig config) {
    return warningsOrThrow(inspect(config, false));
  }

  /**
   * Everything that can be told about one config without booting.
   *
   * @param thorough also search vmlinux for instrumentation, in place of believing its .config
   */
  public static List<Diagnosis> inspect(KernelConfig config, boolean thorough) {
    List<Diagnosis> found = new ArrayList<>();
    config.notices().forEach(notice -> found.add(Diagnosis.warning(notice)));
    found.addAll(new KernelChecks(config).run(thorough));
    found.addAll(HostChecks.run(config));
    return found;
  }

  private static List<String> warningsOrThrow(List<Diagnosis> found) {
    List<String> problems = texts(found, Diagnosis.Level.PROBLEM);
    if (!problems.isEmpty()) {
      throw new UserException(String.join("\n", problems));
    }
    return texts(found, Diagnosis.Level.WARNING);
  }

  private static List<String> texts(List<Diagnosis> found, Diagnosis.Level level) {
    return found.stream().filter(d -> d.level() == level).map(Diagnosis::text).distinct().toList();
  }
}
