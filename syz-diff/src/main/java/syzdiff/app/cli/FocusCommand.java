package syzdiff.app.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

@Command(name = "focus", description = "Shows what the fuzzer will aim at, without fuzzing.")
final class FocusCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private Verbosity verbosity;

  @Option(
      names = "-patch",
      paramLabel = "FILE",
      description = "A diff, an mbox or a folder of patches; - for standard input. Repeatable.")
  private List<Path> patches = new ArrayList<>();

  @Option(names = "-new", paramLabel = "CONFIG", description = "The patched kernel's config.")
  private @Nullable Path patchedConfig;

  @Option(names = "-base", paramLabel = "CONFIG", description = "The base kernel's config.")
  private @Nullable Path baseConfig;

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
    Series series = patches.isEmpty() ? null : PatchReader.read(patches);
    if (series != null) {
      PrintWriter err = spec.commandLine().getErr();
      series.notices().forEach(notice -> err.println(PlainText.line(notice)));
      err.flush();
    }
    if (series != null && patchedConfig == null && baseConfig == null) {
      return FocusPlan.of(series);
    }
    if (patchedConfig == null || (series == null && baseConfig == null)) {
      throw new UserException("focus needs -patch, or both -new and -base. -base needs -new.");
    }
    KernelConfig patched = ConfigReader.read(patchedConfig);
    KernelFiles base = baseConfig == null ? null : files(ConfigReader.read(baseConfig));
    return FocusPlan.of(PatchFocus.analyse(series, files(patched), base, patched.focusAreas()));
  }

  private static KernelFiles files(KernelConfig config) {
    return new KernelFiles(config.kernelObj(), config.kernelSrc());
  }
}
