package syzdiff.cluster.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import syzdiff.cluster.merge.SampleRun;

/** Sets up the script {@code fake-syz-diff}, and reads what it was asked to do. */
public final class FakeSyzDiff {
  private static final Duration DEADLINE = Duration.ofMinutes(2);

  private final Path stage;
  private int acts;

  public FakeSyzDiff(Path stage) throws IOException {
    this.stage = stage;
    Files.createDirectories(stage.resolve("calls"));
    Files.write(
        script(), Resources.toByteArray(Resources.getResource(getClass(), "fake-syz-diff")));
    Files.setPosixFilePermissions(script(), PosixFilePermissions.fromString("rwx------"));
  }

  public Path script() {
    return stage.resolve("fake-syz-diff");
  }

  /** The next review leaves this result, and exits with its code. */
  public void will(SampleRun run) throws IOException {
    will(run, Integer.toString(run.result().verdict().exitCode()));
  }

  /**
   * @param run null to leave no result
   * @param end an exit code, {@code hang} or {@code die}
   */
  public void will(SampleRun run, String end) throws IOException {
    Path workdir = Files.createDirectories(stage.resolve("acts/" + ++acts));
    if (run != null) {
      run.writeTo(workdir);
    }
    Files.writeString(stage.resolve("acts/" + acts + ".end"), end);
  }

  public int calls() throws IOException {
    return MoreFiles.listFiles(stage.resolve("calls")).size();
  }

  /** The value of an option in a review, counted from 1. */
  public Optional<String> option(int call, String name) throws IOException {
    List<String> arguments = Files.readAllLines(stage.resolve("calls/" + call + "/arguments"));
    int index = arguments.indexOf(name);
    return index < 0 ? Optional.empty() : Optional.of(arguments.get(index + 1));
  }

  /** A copy of the workdir as a review found it. */
  public Path workdir(int call) {
    return stage.resolve("calls/" + call + "/workdir");
  }

  /** Waits for a review to have started, and returns its process id. */
  public long awaitStart(int call) throws Exception {
    Path pid = stage.resolve("calls/" + call + "/pid");
    await("review " + call + " starts", () -> Files.exists(pid));
    return Long.parseLong(Files.readString(pid).strip());
  }

  /** An orphan stays a zombie where nothing reaps it. */
  public static boolean isGone(long pid) {
    try {
      return Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
    } catch (IOException gone) {
      return true;
    }
  }

  public static void await(String what, Callable<Boolean> condition) throws Exception {
    Stopwatch waited = Stopwatch.createStarted();
    while (!condition.call()) {
      assertThat(waited.elapsed()).as("the wait until " + what).isLessThan(DEADLINE);
      Thread.sleep(20);
    }
  }
}
