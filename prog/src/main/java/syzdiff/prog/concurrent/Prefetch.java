package syzdiff.prog.concurrent;

import com.google.common.base.Suppliers;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import syzdiff.prog.api.Internal;

/** Computes a value on a thread of its own, before anybody needs it. */
@Internal
public final class Prefetch {
  private Prefetch() {}

  /** The supplier waits for the value. Work that has failed fails again for whoever asks. */
  public static <T> Supplier<T> start(String threadName, Supplier<T> work) {
    Supplier<T> once = Suppliers.memoize(work::get);
    var unused =
        CompletableFuture.supplyAsync(once, Thread.ofPlatform().daemon().name(threadName)::start);
    return once;
  }
}
