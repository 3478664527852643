package syzdiff.kernel.git;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import syzdiff.prog.error.UserException;

/**
 * Runs the user's own git in one repository. Only git itself knows every kind of repository, such
 * as a partial clone, whose missing files it fetches.
 */
record GitCommand(Path folder, Map<String, String> variables) {
  /** Settings that would change what is printed or checked out, or would start other programs. */
  private static final List<String> SETTINGS =
      List.of(
          "core.fsmonitor=false",
          "core.hooksPath=/dev/null",
          "core.splitIndex=false",
          "core.symlinks=true",
          "diff.suppressBlankEmpty=false",
          "i18n.logOutputEncoding=UTF-8");

  /** A hook or an alias that starts syz-diff sets these for a repository of its own. */
  private static final List<String> INHERITED =
      List.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS");

  record Output(int status, byte[] bytes, String complaint) {
    String text() {
      return new String(bytes, UTF_8).strip();
    }
  }

  GitCommand(Path folder) {
    this(folder, Map.of());
  }

  /** The output of a command that must succeed. */
  Output check(String... arguments) {
    Output output = run(arguments);
    if (output.status() != 0) {
      throw failure(output);
    }
    return output;
  }

  UserException failure(Output output) {
    return new UserException("git failed in %s: %s".formatted(folder, output.complaint()));
  }

  Output run(String... arguments) {
    List<String> command = new ArrayList<>(List.of("git", "-C", folder.toString()));
    SETTINGS.forEach(setting -> command.addAll(List.of("-c", setting)));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeAll(INHERITED);
    builder.environment().put("GIT_OPTIONAL_LOCKS", "0");
    builder.environment().putAll(variables);
    Process git;
    try {
      git = builder.start();
    } catch (IOException e) {
      throw new UserException(
          "reading the repository %s needs git. On Debian: apt-get install git".formatted(folder),
          e);
    }
    try {
      git.getOutputStream().close();
      Future<byte[]> out = drain(git.getInputStream());
      Future<byte[]> err = drain(git.getErrorStream());
      return new Output(git.waitFor(), out.get(), new String(err.get(), UTF_8).strip());
    } catch (IOException | ExecutionException e) {
      throw new UserException("cannot read git's answer in %s: %s".formatted(folder, e), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserException("git was interrupted in " + folder, e);
    } finally {
      git.destroy();
    }
  }

  private static Future<byte[]> drain(InputStream stream) {
    FutureTask<byte[]> task = new FutureTask<>(stream::readAllBytes);
    Thread.ofPlatform().daemon().name("git-output").start(task);
    return task;
  }
}
