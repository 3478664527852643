package syzdiff.bench.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

/** A process under measurement. Its output is timed and logged, and closing it ends its family. */
public final class Child implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(15);

  private final Stopwatch sinceStart = Stopwatch.createStarted();
  private final Queue<Line> lines = new ConcurrentLinkedQueue<>();
  private final Process process;
  private final Path log;

  /** Something that the process printed, and when. */
  public record Line(double seconds, String text) {}

  /** Looks for something that may not have come yet. */
  public interface Lookout<T> {
    Optional<T> look() throws IOException, InterruptedException;
  }

  public Child(ProcessBuilder command, Path log) throws IOException {
    this.log = log;
    this.process = Tether.start(command.redirectErrorStream(true));
    Thread.ofPlatform().daemon().name("child-output").start(this::readOutput);
  }

  /** Runs a command that must succeed. */
  public static void run(List<String> command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new UserException("this failed: " + String.join(" ", command));
    }
  }

  private void readOutput() {
    try (BufferedReader output = process.inputReader(UTF_8);
        PrintWriter copy = new PrintWriter(Files.newBufferedWriter(log), true)) {
      for (String text = output.readLine(); text != null; text = output.readLine()) {
        lines.add(new Line(seconds(), text));
        copy.printf("%7.1f %s%n", seconds(), text);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Since the command was given. */
  public double seconds() {
    return sinceStart.elapsed().toMillis() / 1000.0;
  }

  /** The lines so far that match, each cut down to the pattern's last group if it has one. */
  public List<Line> lines(String pattern) {
    Pattern wanted = Pattern.compile(pattern);
    return lines.stream()
        .<Line>mapMulti((line, found) -> {
          Matcher match = wanted.matcher(line.text());
          if (match.find()) {
            found.accept(new Line(line.seconds(), match.group(match.groupCount())));
          }
        })
        .toList();
  }

  public Optional<Line> firstLine(String pattern) {
    return lines(pattern).stream().findFirst();
  }

  /** Waits for something that must come, for at most half an hour. */
  public <T> T await(String what, Lookout<T> lookout) throws IOException, InterruptedException {
    return awaitUntil(seconds() + Duration.ofMinutes(30).toSeconds(), lookout)
        .orElseThrow(() -> new UserException("gave up waiting for " + what + "; see " + log));
  }

  /** Waits for something, at most until the process is so many seconds old. */
  public <T> Optional<T> awaitUntil(double deadline, Lookout<T> lookout)
      throws IOException, InterruptedException {
    Optional<T> found = lookout.look();
    for (; found.isEmpty() && seconds() < deadline; found = lookout.look()) {
      if (process.waitFor(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
        throw new UserException("a process under measurement ended early; see " + log);
      }
    }
    return found;
  }

  public void letRun(Duration time) throws IOException, InterruptedException {
    awaitUntil(seconds() + time.toSeconds(), Optional::empty);
  }

  /** Of the process itself, without its children. */
  public double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1000.0;
  }

  /** The most that the process has had resident. */
  public double peakMegabytes() throws IOException {
    String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
    return Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) * 1024 / 1e6;
  }

  public List<ProcessHandle> descendants() {
    return process.descendants().toList();
  }

  @Override
  public void close() {
    List<ProcessHandle> family = descendants();
    process.toHandle().destroy();
    var unused =
        process
            .onExit()
            .completeOnTimeout(process, TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS)
            .join();
    Tether.kill(process);
    family.forEach(ProcessHandle::destroyForcibly);
  }
}
