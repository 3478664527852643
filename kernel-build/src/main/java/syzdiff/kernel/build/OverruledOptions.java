package syzdiff.kernel.build;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.kernel.kconfig.RequestedOptions;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** Tells the user of the options that a kernel was asked to have, and has not. */
@Internal
public final class OverruledOptions {
  private static final int SHOWN = 8;

  private OverruledOptions() {}

  public static Optional<String> notice(KernelConfiguration wanted, BuiltKernel kernel) {
    KernelConfiguration outcome = KernelConfiguration.read(kernel.obj().resolve(".config"));
    List<String> overruled = new RequestedOptions(wanted).overruled(outcome);
    if (overruled.isEmpty()) {
      return Optional.empty();
    }
    KconfigRules rules = rulesOf(kernel);
    // Most of a whole config is what Kconfig worked out for another compiler or version.
    List<String> chosen =
        overruled.stream().filter(option -> wanted.fragment() || rules.hasPrompt(option)).toList();
    return Optional.of(chosen)
        .filter(options -> !options.isEmpty())
        .map(options ->
            options.stream()
                .limit(SHOWN)
                .map(option -> describe(option, outcome, rules))
                .collect(
                    Collectors.joining(
                        "; ",
                        "Kconfig overruled the config: ",
                        options.size() > SHOWN
                            ? "; and %d more.".formatted(options.size() - SHOWN)
                            : ".")));
  }

  private static String describe(String option, KernelConfiguration outcome, KconfigRules rules) {
    String value = outcome.value(option);
    return value.equals("n")
        ? "CONFIG_%s is off (%s)".formatted(option, rules.whyOff(option, outcome))
        : "CONFIG_%s is %s".formatted(option, value);
  }

  private static KconfigRules rulesOf(BuiltKernel kernel) {
    try {
      return KconfigRules.of(kernel.src());
    } catch (IOException e) {
      throw new UserException("cannot read the Kconfig files in " + kernel.src() + ": " + e, e);
    }
  }
}
