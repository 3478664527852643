package syzdiff.cluster.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.kernel.build.SandboxRequirement;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/**
 * How a worker calls {@code syz-diff review}.
 *
 * @param options further options, which the worker's operator chose; a submitter can add none
 * @param requireSandbox whether a review fails where it would build without bubblewrap
 */
public record ReviewProgram(
    Path program, Path source, List<String> options, boolean requireSandbox) {
  /** The cluster sets these, or they make no sense for one shard among many. */
  private static final Set<String> RESERVED =
      Set.of("-src", "-patch", "-range", "-workdir", "-time", "-seed", "-http", "-patchwork");

  private static final Pattern OPTION = Pattern.compile("-?(-[a-z][a-z-]*)(=.*)?");

  public ReviewProgram(Path program, Path source, List<String> options) {
    this(program, source, options, false);
  }

  /** Finds the mistakes with which a worker would take every job from its queue and fail it. */
  public void check() throws IOException, InterruptedException {
    if (!Files.exists(source)) {
      throw new UserException("-src " + source + " does not exist");
    }
    if (!Tether.available()) {
      throw new UserException(
          "a worker needs setsid and setpriv, of util-linux, so that no VM can outlive it");
    }
    if (requireSandbox) {
      SandboxRequirement.check();
    }
    if (Executables.find(program.toString()).isEmpty()) {
      throw new UserException("there is no program " + program + ". Name it with -syz-diff.");
    }
    Process process =
        new ProcessBuilder(program.toString(), "review", "-help").redirectErrorStream(true).start();
    String help = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new UserException(program + " does not run: " + help.strip());
    }
    Set<String> offered =
        OPTION.matcher(help.replace('=', ' ')).results().map(o -> o.group(1)).collect(toSet());
    for (String word : options) {
      Matcher option = OPTION.matcher(word);
      if (option.matches() && RESERVED.contains(option.group(1))) {
        throw new UserException("a worker cannot pass " + option.group(1) + " on to its reviews");
      }
      if (option.matches() && !offered.contains(option.group(1))) {
        throw new UserException("syz-diff review has no option " + option.group(1));
      }
    }
  }

  /** Starts a review that dies with this JVM, as its VMs and builds die with the review. */
  Process start(List<String> arguments, Path log) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(program.toString(), "review", "-src", source.toString()));
    command.addAll(arguments);
    command.addAll(options);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().removeIf(name -> name.matches("(AWS|TEMPORAL|PATCHWORK)_.*"));
    if (requireSandbox) {
      builder.environment().put(SandboxRequirement.VARIABLE, "1");
    }
    return Tether.start(builder);
  }
}
