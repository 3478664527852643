package syzdiff.app.single;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.crash.Report;
import syzdiff.kernel.setup.Diagnosis;
import syzdiff.kernel.setup.SetupCheck;
import syzdiff.prog.error.UserException;
import syzdiff.prog.types.EnabledCalls;

/** The whole set-up check of one config: its files first and, if they are in order, a real boot. */
public final class FullCheck {
  private static final int CONSOLE_LINES = 15;

  private FullCheck() {}

  /**
   * @param listCalls whether to give the reason for each disabled call
   */
  public static List<Diagnosis> of(
      String name, KernelConfig config, ContextOptions options, boolean listCalls)
      throws InterruptedException {
    List<Diagnosis> found = new ArrayList<>(SetupCheck.inspect(config, true));
    if (found.stream().anyMatch(diagnosis -> diagnosis.level() == Diagnosis.Level.PROBLEM)) {
      return found;
    }
    try (SingleKernel kernel = new SingleKernel(name, config, options)) {
      describe(kernel.context().awaitReady(), listCalls, found);
    } catch (BootException e) {
      found.add(Diagnosis.problem(explain(e)));
    } catch (UserException e) {
      found.add(Diagnosis.problem(requireNonNull(e.getMessage())));
    }
    return found;
  }

  /** The failure, with the start of its report or else the end of its console. */
  public static String explain(BootException failure) {
    List<String> lines = failure.report().map(Report::text).orElse(failure.log()).lines().toList();
    int start = failure.report().isPresent() ? 0 : Math.max(0, lines.size() - CONSOLE_LINES);
    return failure.getMessage()
        + ". Check the kernel's options and vm.cmdline; -debug shows the whole console."
        + lines.stream()
            .skip(start)
            .limit(CONSOLE_LINES)
            .map(line -> "\n    " + line)
            .collect(Collectors.joining());
  }

  private static void describe(MachineReport report, boolean listCalls, List<Diagnosis> found) {
    found.add(Diagnosis.ok("it boots, and the agent answers"));
    report
        .missingFeatures()
        .forEach((feature, reason) -> {
          String words = feature.name().toLowerCase(Locale.ROOT).replace('_', ' ');
          found.add(Diagnosis.warning("no " + words + ": " + reason));
        });
    if (!report.missingDetectors().isEmpty()) {
      found.add(
          Diagnosis.warning("missing detectors: " + String.join(", ", report.missingDetectors())));
    }
    EnabledCalls calls = report.calls();
    StringBuilder summary =
        new StringBuilder(
            "%d calls are enabled and %d disabled"
                .formatted(calls.enabled().size(), calls.disabled().size()));
    if (listCalls) {
      calls.disabled().forEach((call, why) -> summary.append("\n    " + call.name() + ": " + why));
    } else if (!calls.disabled().isEmpty()) {
      summary.append(" (-calls says why)");
    }
    found.add(Diagnosis.ok(summary.toString()));
  }
}
