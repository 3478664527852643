package syzdiff.executor.request;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.prog.program.Program;

/** A program to run once. Whoever takes a request from a {@link Source} must complete it. */
public final class Request {
  private static final Logger log = LoggerFactory.getLogger(Request.class);

  private final Program program;
  private final RunOptions options;
  private final CompletableFuture<Result> result = new CompletableFuture<>();

  public Request(Program program, RunOptions options) {
    this.program = program;
    this.options = options;
  }

  public Program program() {
    return program;
  }

  public RunOptions options() {
    return options;
  }

  /** Sets the result. Only the first call counts. */
  public void complete(Result value) {
    result.complete(value);
  }

  /** Calls the observer on the thread that completes the request, so it must not block. */
  public void whenDone(Consumer<Result> observer) {
    var unused =
        result
            .thenAccept(observer)
            .exceptionally(failure -> {
              log.error("a result's observer failed", failure);
              return null;
            });
  }

  public Result await() throws InterruptedException {
    try {
      return result.get();
    } catch (ExecutionException e) {
      throw new AssertionError("requests never complete exceptionally", e);
    }
  }
}
