package syzdiff.selftests.tc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.record.CapturePlan;
import syzdiff.selftests.record.RecorderJob;
import syzdiff.selftests.seeds.RecordedPrograms;

/** The cases of tc-testing that are nearest to a patch, as one test. */
@Internal
public final class TcTesting {
  /**
   * Starting a tool takes most of the time, so commands go in batches. An option that the host's tc
   * does not know ends its batch, so they are small.
   */
  private static final int CASES_IN_BATCH = 4;

  private static final Duration RUN_TIME = Duration.ofSeconds(7);
  private static final Set<String> SENDS = Set.of("sendmsg", "sendto");

  private TcTesting() {}

  public static Optional<ChosenTest> prepare(
      PatchClues clues, Set<Syscall> enabled, Consumer<String> notice)
      throws IOException, InterruptedException {
    return prepare(clues, enabled, notice, HostTool::find);
  }

  static Optional<ChosenTest> prepare(
      PatchClues clues,
      Set<Syscall> enabled,
      Consumer<String> notice,
      Function<String, Optional<Path>> finder)
      throws IOException, InterruptedException {
    List<TcCase> cases = CaseChoice.of(clues, notice);
    Map<String, HostTool> tools = new HashMap<>();
    Map<String, byte[]> files = new HashMap<>();
    List<List<String>> commands = new ArrayList<>();
    for (List<TcCommand> batch : batches(cases)) {
      String name = batch.getFirst().tool();
      HostTool tool = tools.get(name);
      if (tool == null) {
        Optional<Path> program = finder.apply(name);
        if (program.isEmpty()) {
          notice.accept(
              "The cases of tc-testing are not used, because %s is not installed. It is in the Debian package iproute2."
                  .formatted(name));
          return Optional.empty();
        }
        tool = HostTool.of(name, program.get());
        tools.put(name, tool);
        files.putAll(tool.files());
      }
      String file = "batch" + commands.size();
      files.put(
          file,
          batch.stream().map(line -> line.arguments() + "\n").collect(joining()).getBytes(UTF_8));
      commands.add(
          Stream.concat(tool.command().stream(), Stream.of("-force", "-batch", file)).toList());
    }
    if (commands.isEmpty()) {
      return Optional.empty();
    }
    var plan = new CapturePlan(enabled.stream().filter(c -> SENDS.contains(c.callName())).toList());
    return Optional.of(
        new ChosenTest(
            "tc-testing",
            new RecorderJob(plan, files, commands),
            RUN_TIME,
            calls ->
                TcRequests.byCase(calls).stream()
                    .map(each -> RecordedPrograms.whole(each, enabled))
                    .filter(program -> program.size() > 1)
                    .toList()));
  }

  /** Runs of commands for one tool. */
  private static List<List<TcCommand>> batches(List<TcCase> cases) {
    List<List<TcCommand>> batches = new ArrayList<>();
    for (List<TcCase> group : Lists.partition(cases, CASES_IN_BATCH)) {
      String tool = "";
      for (TcCase each : group) {
        for (TcCommand command :
            Iterables.concat(each.commands(), List.of(TcRequests.END_OF_CASE))) {
          if (!command.tool().equals(tool)) {
            batches.add(new ArrayList<>());
            tool = command.tool();
          }
          batches.getLast().add(command);
        }
      }
    }
    return batches;
  }
}
