package syzdiff.fuzzer.queue;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Source;

/** Ways to combine sources. */
public final class Sources {
  private Sources() {}

  /** Takes from the first source that has something. */
  public static Source ordered(Source... sources) {
    List<Source> order = List.of(sources);
    return () -> {
      for (Source source : order) {
        Request request = source.next();
        if (request != null) {
          return request;
        }
      }
      return null;
    };
  }

  /** Divides the VMs among the sources that have work, by weight. */
  public static Source shared(Share... shares) {
    return new FairSource(List.of(shares));
  }

  /** Passes each result through {@code change} on its way back. */
  public static Source mapped(Source source, UnaryOperator<Result> change) {
    return () -> {
      Request original = source.next();
      if (original == null) {
        return null;
      }
      Request proxy = new Request(original.program(), original.options());
      proxy.whenDone(result -> original.complete(change.apply(result)));
      return proxy;
    };
  }

  /** Shows each request to {@code listener} on its way out. */
  public static Source tee(Source source, Consumer<Request> listener) {
    return () -> {
      Request request = source.next();
      if (request != null) {
        listener.accept(request);
      }
      return request;
    };
  }
}
