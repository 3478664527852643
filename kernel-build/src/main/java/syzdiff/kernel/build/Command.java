package syzdiff.kernel.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/** Runs a tool so that neither it nor its children outlive the caller, even after kill -9. */
final class Command {
  private Command() {}

  private static final int MAX_LINE_LENGTH = 2000;
  private static final int KEPT_LINES = 2000;

  /** Ends its own process group when its standard input, a pipe from this process, closes. */
  private static final String WATCHDOG =
      "exec 3<&0; (read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 & \"$@\" </dev/null 3<&-";

  static final String PATH = System.getenv().getOrDefault("PATH", "/usr/bin:/bin");

  /** The user's environment stays out: it may hold tokens, and variables that Kbuild obeys. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "PATH", PATH,
          "LC_ALL", "C",
          "CCACHE_DISABLE", "1",
          // Two builds of the same code then have the same banner.
          "KBUILD_BUILD_TIMESTAMP", "Thu Jan  1 00:00:00 UTC 1970",
          "KBUILD_BUILD_USER", "syz-diff",
          "KBUILD_BUILD_HOST", "syz-diff",
          "KBUILD_BUILD_VERSION", "1");

  /** An exit status, and the last lines of both output streams. */
  record Outcome(int status, String output) {
    boolean succeeded() {
      return status == 0;
    }
  }

  /** Runs a tool whose failure is a fault of the machine. */
  static String check(String... command) throws IOException, InterruptedException {
    Outcome outcome = run(List.of(command), line -> {});
    if (!outcome.succeeded()) {
      throw new IOException(
          command[0] + " failed: " + outcome.output().lines().findFirst().orElse("no output"));
    }
    return outcome.output();
  }

  static Outcome run(List<String> command, Consumer<String> onLine)
      throws IOException, InterruptedException {
    List<String> watched = new ArrayList<>(List.of("setsid", "-w", "sh", "-c", WATCHDOG, "sh"));
    watched.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(watched).redirectErrorStream(true);
    builder.environment().clear();
    builder.environment().putAll(ENVIRONMENT);
    Process process = builder.start();
    FutureTask<String> output = new FutureTask<>(() -> drain(process, onLine));
    Thread.ofPlatform().daemon().name("build-output").start(output);
    try {
      String text = output.get();
      return new Outcome(process.waitFor(), text);
    } catch (ExecutionException e) {
      throw new IOException("cannot follow " + command.getFirst() + ": " + e.getCause(), e);
    } finally {
      process.getOutputStream().close();
      process.onExit().join();
    }
  }

  private static String drain(Process process, Consumer<String> onLine) throws IOException {
    Deque<String> last = new ArrayDeque<>();
    StringBuilder line = new StringBuilder();
    try (Reader in = process.inputReader(UTF_8)) {
      for (int c = in.read(); c >= 0; c = in.read()) {
        if (c == '\n') {
          onLine.accept(line.toString());
          last.add(line + "\n");
          line.setLength(0);
          if (last.size() > KEPT_LINES) {
            last.removeFirst();
          }
        } else if (line.length() < MAX_LINE_LENGTH) {
          line.append(Character.isISOControl(c) && c != '\t' ? '?' : (char) c);
        }
      }
    }
    return String.join("", last) + line;
  }
}
