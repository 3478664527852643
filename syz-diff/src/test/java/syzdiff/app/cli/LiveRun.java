package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The command line in a process of its own, which a test can watch and harm. */
final class LiveRun implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofMinutes(5);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Pattern PAGE = Pattern.compile("the page is at (\\S+)");

  private final Process process;
  private final Path log;
  private final Set<ProcessHandle> children = new HashSet<>();

  /**
   * @param folder gets the log, and holds the run's temporary folder, {@code tmp}
   * @param wrapper the words to put before the JVM's
   */
  LiveRun(Path folder, List<String> wrapper, List<?> arguments) throws IOException {
    log = Files.createTempFile(folder, "run", ".log");
    List<String> command = new ArrayList<>(wrapper);
    command.add(ProcessHandle.current().info().command().orElseThrow());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of("-http", ":0"));
    arguments.forEach(argument -> command.add(argument.toString()));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** A path as the run sees it, if its wrapper gave it mounts of its own. */
  Path inside(Path path) {
    return Path.of("/proc/" + process.pid() + "/root" + path);
  }

  void awaitOutput(String text) throws Exception {
    await(() -> output().contains(text));
  }

  void awaitResult(Predicate<JsonNode> condition) throws Exception {
    await(() -> condition.test(api("result")));
  }

  /** Waits until nothing but its going on keeps the run from being clean. */
  void awaitEnoughForClean() throws Exception {
    awaitResult(
        result -> result.path("reasons").findValuesAsText("kind").equals(List.of("unfinished")));
  }

  /** Waits until this many more programs have run on both kernels. */
  void awaitMoreCompared(int programs) throws Exception {
    long before = api("result").at("/stats/compared").asLong();
    awaitResult(result -> result.at("/stats/compared").asLong() >= before + programs);
  }

  /** Signals a kernel's QEMU as soon as its VM is in this state. */
  void harmVm(String kernel, String state, Path config, String signal) throws Exception {
    String objects = new JsonMapper().readTree(config.toFile()).path("kernel_obj").asText();
    Predicate<JsonNode> wanted =
        vm -> vm.path("kernel").asText().equals(kernel) && vm.path("state").asText().equals(state);
    Predicate<ProcessHandle> runsIt =
        child ->
            Arrays.stream(child.info().arguments().orElse(new String[0]))
                .anyMatch(word -> word.startsWith(objects));
    await(() -> {
      if (api("vms").valueStream().noneMatch(wanted)) {
        return false;
      }
      List<ProcessHandle> qemus =
          process.children().filter(runsIt).filter(LiveRun::isQemu).toList();
      return !qemus.isEmpty() && send(signal, qemus.getFirst());
    });
  }

  /** Waits this long, or until the run ends. */
  void letRun(Duration time) throws Exception {
    Instant end = Instant.now().plus(time);
    await(() -> !process.isAlive() || Instant.now().isAfter(end));
  }

  void signal(String signal) throws Exception {
    process.descendants().forEach(children::add);
    send(signal, process.toHandle());
  }

  /** Waits for the end of the run and of every process that it was seen to start. */
  int exitCode() throws Exception {
    await(() -> !process.isAlive());
    Instant deadline = Instant.now().plus(DEADLINE);
    while (children.stream().anyMatch(LiveRun::isRunning)) {
      assertThat(Instant.now()).as("left behind: %s", children).isBefore(deadline);
      Thread.sleep(POLL);
    }
    return process.exitValue();
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly();
  }

  private static boolean isQemu(ProcessHandle child) {
    return child.info().command().orElse("").contains("qemu");
  }

  /** An orphan stays a zombie where nothing reaps it, and a zombie has no command. */
  private static boolean isRunning(ProcessHandle child) {
    return child.isAlive() && child.info().command().isPresent();
  }

  private static boolean send(String signal, ProcessHandle target) throws Exception {
    return new ProcessBuilder("sh", "-c", "kill -" + signal + " " + target.pid()).start().waitFor()
        == 0;
  }

  /** The address of the run's page, once it is served. */
  String page() throws Exception {
    awaitOutput("the page is at");
    Matcher page = PAGE.matcher(output());
    assertThat(page.find()).isTrue();
    return page.group(1);
  }

  private JsonNode api(String route) throws Exception {
    try (var body = URI.create(page() + "api/" + route).toURL().openStream()) {
      return new JsonMapper().readTree(body);
    } catch (IOException e) {
      throw new AssertionError("the run ended too soon:\n" + output(), e);
    }
  }

  private void await(Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(DEADLINE);
    while (true) {
      boolean hopeful = process.isAlive() && Instant.now().isBefore(deadline);
      if (condition.call()) {
        return;
      }
      if (!hopeful) {
        throw new AssertionError("waited in vain:\n" + output());
      }
      process.descendants().forEach(children::add);
      Thread.sleep(POLL);
    }
  }
}
