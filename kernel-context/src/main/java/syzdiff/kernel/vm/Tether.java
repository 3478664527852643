package syzdiff.kernel.vm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Starts child processes that die with this JVM, even when it is killed with SIGKILL. */
public final class Tether {
  private Tether() {}

  /**
   * Starts the builder's command in a session of its own, so that Ctrl-C on the terminal reaches
   * only us and does not look like the death of a VM.
   */
  public static Process start(ProcessBuilder builder) throws IOException {
    List<String> command = new ArrayList<>();
    if (available()) {
      command.addAll(List.of("setsid", "setpriv", "--pdeathsig", "KILL", "--"));
    }
    command.addAll(builder.command());
    builder.command(command);
    CompletableFuture<Process> started = new CompletableFuture<>();
    // Linux sends the death signal when the parent *thread* ends, so that thread has to stay.
    Thread.ofPlatform().daemon().name("tether").start(() -> startAndStay(builder, started));
    try {
      return started.join();
    } catch (CompletionException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** Without util-linux, processes still start, but untethered. */
  public static boolean available() {
    return Executables.find("setpriv").isPresent() && Executables.find("setsid").isPresent();
  }

  /** Kills a process and waits a moment for it to go. */
  public static void kill(Process process) {
    // Process.destroy would also close the pipes, and lose the process's last words.
    process.toHandle().destroyForcibly();
    boolean interrupted = Thread.interrupted();
    try {
      process.waitFor(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static void startAndStay(ProcessBuilder builder, CompletableFuture<Process> started) {
    try {
      Process process = builder.start();
      started.complete(process);
      process.waitFor();
    } catch (IOException | InterruptedException | RuntimeException e) {
      started.completeExceptionally(e);
    }
  }
}
