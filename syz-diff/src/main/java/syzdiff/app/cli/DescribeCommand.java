package syzdiff.app.cli;

import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import syzdiff.describe.Describer;
import syzdiff.describe.Inferred;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.patchfocus.focus.PatchFocus;

@Command(
    name = "describe",
    description = "Prints the descriptions that are inferred for a patch, for you to edit.")
final class DescribeCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private Verbosity verbosity;

  @Mixin private FocusInputs inputs;

  @Option(names = "-seeds", description = "Also print the first programs, as comments.")
  private boolean seeds;

  @Override
  public Integer call() {
    verbosity.apply();
    KernelConfig patched = inputs.patched("describe needs -new, and -patch or -base.");
    PatchFocus focus = inputs.analyse(inputs.series(), patched);
    Inferred inferred = Describer.infer(FocusInputs.files(patched), focus, patched.descriptions());

    PrintWriter out = spec.commandLine().getOut();
    PrintWriter err = spec.commandLine().getErr();
    inferred.files().values().forEach(out::println);
    if (seeds) {
      inferred.seeds().forEach(seed -> out.println(seed.replaceAll("(?m)^", "# ")));
    }
    focus.notices().forEach(err::println);
    inferred.notices().forEach(err::println);
    if (inferred.files().isEmpty()) {
      err.println("no device, socket, setting or netlink message was found to lead to the change");
    }
    return 0;
  }
}
