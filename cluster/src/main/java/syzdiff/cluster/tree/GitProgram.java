package syzdiff.cluster.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/** Runs git in one repository. Unlike JGit, it knows the operator's credentials and proxies. */
record GitProgram(Path repository, Map<String, String> variables) {
  /** A first fetch of a kernel tree is several GB. */
  private static final Duration TIMEOUT = Duration.ofHours(2);

  private static final int MAX_COMPLAINT = 300;

  /** An exit status, with standard output and standard error. */
  record Exit(int status, String output, String errors) {
    /** The first lines of its errors, as one. */
    String complaint() {
      List<String> lines = errors.lines().filter(line -> !line.isBlank()).limit(2).toList();
      return Ascii.truncate(String.join("; ", lines), MAX_COMPLAINT, "...");
    }
  }

  /** Returns the output of a command that has to succeed. */
  String check(String... arguments) throws IOException, InterruptedException {
    Exit exit = run(arguments);
    if (exit.status() != 0) {
      throw new UserException(
          "git %s failed in %s: %s".formatted(arguments[0], repository, exit.complaint()));
    }
    return exit.output();
  }

  Exit run(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("git", "-C", repository.toString()));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile("syz-diff-git", ".out");
    Path errors = Files.createTempFile("syz-diff-git", ".err");
    try {
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(output.toFile())
              .redirectError(errors.toFile());
      builder
          .environment()
          .putAll(Map.of("GIT_TERMINAL_PROMPT", "0", "GIT_LITERAL_PATHSPECS", "1", "LC_ALL", "C"));
      builder.environment().putAll(variables);
      Process process = Tether.start(builder);
      try {
        if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
          throw new UserException("git " + arguments[0] + " hangs in " + repository);
        }
      } finally {
        // On SIGTERM git removes its lock files, which would otherwise block every later fetch.
        process.destroy();
      }
      return new Exit(process.exitValue(), text(output), text(errors));
    } finally {
      Files.delete(output);
      Files.delete(errors);
    }
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
