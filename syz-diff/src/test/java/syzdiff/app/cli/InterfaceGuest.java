package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import syzdiff.describe.starting.ProgramOutline;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.kernel.config.ConfigReader;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.context.BootException;
import syzdiff.kernel.context.ContextOptions;
import syzdiff.kernel.context.KernelContext;
import syzdiff.kernel.context.Machine;
import syzdiff.kernel.context.MachineReport;
import syzdiff.kernel.context.Trial;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

/** One VM of the {@link InterfaceKernel}, which tells in what functions each call has been. */
final class InterfaceGuest implements AutoCloseable {
  final Target target;
  final MachineReport report;
  final Machine machine;

  private final KernelContext context;
  private final NavigableMap<Long, String> functions = new TreeMap<>();

  /**
   * @param keys more keys of the config, each with a comma after it
   */
  InterfaceGuest(Path folder, String keys) throws IOException, BootException, InterruptedException {
    Path objects = InterfaceKernel.objects();
    for (String line : Files.readAllLines(objects.resolve("System.map"))) {
      String[] words = line.split("[ .]");
      if (words[1].equalsIgnoreCase("t") && words.length > 2) {
        functions.put(Long.parseUnsignedLong(words[0], 16), words[2]);
      }
    }
    String text =
        "{%s \"kernel_obj\": \"%s\", \"workdir\": \"%s\", \"vm\": {\"count\": 1}}"
            .formatted(keys, objects, folder.resolve("workdir"));
    KernelConfig config = ConfigReader.read(Files.writeString(folder.resolve("kernel.cfg"), text));
    target = Descriptions.load(config.descriptions());
    context =
        KernelContext.start("kernel", config, target, new ContextOptions(false, false), c -> {});
    try {
      report = context.awaitReady();
      machine = context.reserve();
    } catch (BootException | InterruptedException | RuntimeException e) {
      context.close();
      throw e;
    }
  }

  /** Completes the outline among these paragraphs whose comment starts with these words. */
  Program program(String paragraphs, String comment) {
    return Arrays.stream(paragraphs.split("\n\n"))
        .filter(paragraph -> paragraph.startsWith("# " + comment))
        .findFirst()
        .map(outline -> ProgramOutline.complete(target, outline))
        .orElseThrow(() -> new AssertionError("no program's comment starts with " + comment));
  }

  /** Runs the program from the saved state. */
  List<CallResult> run(Program program) throws InterruptedException {
    return run(List.of(program), new RunOptions(Collect.COVERAGE, true, true)).getFirst().calls();
  }

  List<Result> run(List<Program> programs, RunOptions options) throws InterruptedException {
    machine.restore();
    Trial trial = machine.run(programs, options, Duration.ZERO, Duration.ZERO);
    assertThat(trial).isInstanceOf(Trial.Survived.class);
    return ((Trial.Survived) trial).results();
  }

  Set<String> functions(CallResult... calls) {
    return Arrays.stream(calls)
        .flatMapToLong(call -> Arrays.stream(call.coverage()))
        .mapToObj(point -> Objects.requireNonNull(functions.floorEntry(point)).getValue())
        .collect(Collectors.toSet());
  }

  @Override
  public void close() {
    machine.close();
    context.close();
  }
}
