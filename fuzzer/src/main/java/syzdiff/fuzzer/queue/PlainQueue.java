package syzdiff.fuzzer.queue;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.request.Source;
import syzdiff.prog.program.Program;

/** First in, first out. Closing it answers all that waits, and all that comes later, as lost. */
public final class PlainQueue implements Source, ProgramExecutor, AutoCloseable {
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private volatile boolean closed;

  public void submit(Request request) {
    requests.add(request);
    if (closed) {
      drain();
    }
  }

  @Override
  public Result run(Program program, RunOptions options) throws InterruptedException {
    Request request = new Request(program, options);
    submit(request);
    return request.await();
  }

  @Override
  public @Nullable Request next() {
    return requests.poll();
  }

  @Override
  public void close() {
    closed = true;
    drain();
  }

  private void drain() {
    for (Request request = next(); request != null; request = next()) {
      request.complete(Result.unanswered(Result.Outcome.LOST));
    }
  }
}
