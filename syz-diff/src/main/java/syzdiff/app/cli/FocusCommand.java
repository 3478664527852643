package syzdiff.app.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.series.Series;

@Command(name = "focus", description = "Shows what the fuzzer will aim at, without fuzzing.")
final class FocusCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Verbosity verbosity;
  @Mixin private FocusInputs inputs;

  @Option(names = "-json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() throws JsonProcessingException {
    verbosity.apply();
    FocusPlan plan = plan();
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(
          JsonMapper.builder()
              .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
              .defaultPropertyInclusion(
                  JsonInclude.Value.construct(
                      JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
              .build()
              .writeValueAsString(plan));
    } else {
      new FocusPrinter(out).print(plan);
    }
    return 0;
  }

  private FocusPlan plan() {
    Series series = inputs.series();
    if (series != null) {
      PrintWriter err = spec.commandLine().getErr();
      series.notices().forEach(notice -> err.println(PlainText.line(notice)));
      err.flush();
    }
    if (series != null && !inputs.namesKernel()) {
      return FocusPlan.of(series);
    }
    KernelConfig patched =
        inputs.patched("focus needs -patch, or both -new and -base. -base needs -new.");
    return FocusPlan.of(inputs.analyse(series, patched));
  }
}
