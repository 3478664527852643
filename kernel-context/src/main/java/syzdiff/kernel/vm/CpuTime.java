package syzdiff.kernel.vm;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import syzdiff.prog.api.Internal;

/**
 * What the host's scheduler has given the threads of a VM so far.
 *
 * @param waitingNanos time that they were ready to run, but had no core
 */
@Internal
public record CpuTime(long runningNanos, long waitingNanos) {
  /** For a VM that runs elsewhere, or a host that keeps no such figures. */
  public static final CpuTime UNKNOWN = new CpuTime(0, 0);

  public static CpuTime of(Process process) {
    long running = 0;
    long waiting = 0;
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads) {
        String[] fields = Files.readString(thread.resolve("schedstat")).split(" ");
        running += Long.parseLong(fields[0]);
        waiting += Long.parseLong(fields[1]);
      }
    } catch (IOException | DirectoryIteratorException e) {
      return UNKNOWN;
    }
    return new CpuTime(running, waiting);
  }
}
