package syzdiff.kernel.vm.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import syzdiff.executor.guest.Agent;
import syzdiff.kernel.config.VmConfig;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/**
 * One ssh destination, used through the host's {@code ssh} program.
 *
 * @param systemConfig whether the user's ssh configuration and known hosts apply
 */
public record Ssh(HostAndPort address, VmConfig.Login login, boolean systemConfig) {
  private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(500);
  private static final int MAX_OUTPUT = 1 << 16;

  /** A fuzzed guest can be refusing logins for a moment; a wrong key refuses them for ever. */
  private static final int MAX_REFUSALS = 5;

  /** Starts a shell command in the guest, with its error output merged into its output. */
  public Process start(String command) throws IOException {
    return Tether.start(builder(command).redirectErrorStream(true));
  }

  /** Runs a shell command in the guest, and returns what it printed. */
  public String run(String command, byte[] input) throws IOException, InterruptedException {
    Process process = start(command);
    try {
      Thread.startVirtualThread(() -> feed(process, input));
      if (!process.waitFor(COMMAND_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("ssh to " + address + " did not finish: " + command);
      }
      String output = new String(process.getInputStream().readNBytes(MAX_OUTPUT), UTF_8).strip();
      if (process.exitValue() != 0) {
        throw new IOException("ssh to " + address + " failed: " + output);
      }
      return output;
    } finally {
      Tether.kill(process);
    }
  }

  /** Tries to log in until it works or the thread is interrupted. */
  public void awaitLogin() throws InterruptedException {
    awaitLogin(ChronoUnit.FOREVER.getDuration());
  }

  /** The same, but gives up with a {@link UserException} after a time. */
  void awaitLogin(Duration limit) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    int refusals = 0;
    while (true) {
      try {
        run("true", new byte[0]);
        return;
      } catch (IOException e) {
        if (String.valueOf(e.getMessage()).contains("Permission denied")
            && ++refusals == MAX_REFUSALS) {
          throw new UserException(
              "%s refuses the ssh login of %s. Check ssh_user and sshkey in the config."
                  .formatted(address, login.user()));
        } else if (waited.elapsed().compareTo(limit) > 0) {
          throw new UserException(
              "no login for %d s: %s. Check vm.targets, and that the machine is up."
                  .formatted(limit.toSeconds(), e.getMessage()),
              e);
        }
        Thread.sleep(RETRY_PAUSE);
      }
    }
  }

  /** Copies the agent into a directory of the guest. */
  public void installAgent(String directory) throws IOException, InterruptedException {
    run(
        "mkdir -p %1$s && cd %1$s && cat > agent.new && chmod 755 agent.new && mv agent.new syz-diff-agent"
            .formatted(quote(directory)),
        Agent.binary());
  }

  /** Starts the installed agent, and returns the stream to it. */
  public ProcessChannel startAgent(String directory) throws IOException {
    String command = "cd " + quote(directory) + " && exec ./syz-diff-agent stdio";
    return new ProcessChannel(
        Tether.start(builder(command).redirectError(ProcessBuilder.Redirect.DISCARD)));
  }

  List<String> commandLine(String command) {
    List<String> line = new ArrayList<>(List.of("ssh", "-T", "-p", "" + address.getPort()));
    List<String> options =
        new ArrayList<>(List.of("BatchMode=yes", "ConnectTimeout=10", "LogLevel=ERROR"));
    // The guest is hostile by design, so it gets nothing of the user's.
    options.addAll(List.of("ForwardAgent=no", "ForwardX11=no"));
    if (!systemConfig) {
      line.addAll(List.of("-F", "/dev/null"));
      options.addAll(List.of("UserKnownHostsFile=/dev/null", "StrictHostKeyChecking=no"));
    }
    login
        .key()
        .ifPresent(key -> line.addAll(List.of("-i", key.toString(), "-oIdentitiesOnly=yes")));
    options.forEach(option -> line.add("-o" + option));
    line.addAll(List.of("-l", login.user(), "--", address.getHost(), command));
    return line;
  }

  private ProcessBuilder builder(String command) {
    return new ProcessBuilder(commandLine(command));
  }

  private static void feed(Process process, byte[] input) {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input);
    } catch (IOException e) {
      // The command ended early, and its exit status tells why.
    }
  }

  private static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
