package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** Runs the host's tools on a tree's files, in the same sandbox as a kernel build. */
@Internal
public final class ConfinedTools {
  private final BuildSandbox sandbox;

  private ConfinedTools(BuildSandbox sandbox) {
    this.sandbox = sandbox;
  }

  /** Needs gcc, with which it tries the sandbox out. */
  public static ConfinedTools probe() throws IOException, InterruptedException {
    return new ConfinedTools(BuildSandbox.probe(BuildTools.parse(null, List.of())));
  }

  /** Empty if the command succeeds, and else the end of its output. An interrupt kills it. */
  public Optional<String> failureOf(List<String> command, Path readable, Path writable)
      throws IOException, InterruptedException {
    Command.Outcome outcome = Command.run(sandbox.confine(command, readable, writable), line -> {});
    return outcome.succeeded() ? Optional.empty() : Optional.of(outcome.output());
  }
}
