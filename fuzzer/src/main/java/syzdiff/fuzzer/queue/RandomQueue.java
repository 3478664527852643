package syzdiff.fuzzer.queue;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.Source;
import syzdiff.prog.random.Dice;

/**
 * Hands requests out in random order. When it is full, a new request takes the place of a random
 * old one, so a slow consumer sees a fair sample and never holds the producer up.
 */
public final class RandomQueue implements Source {
  private final int capacity;

  @GuardedBy("this")
  private final List<Request> requests = new ArrayList<>();

  @GuardedBy("this")
  private final Dice dice;

  public RandomQueue(int capacity, Dice dice) {
    checkArgument(capacity > 0, "capacity must be positive");
    this.capacity = capacity;
    this.dice = dice;
  }

  public void submit(Request request) {
    Request evicted;
    synchronized (this) {
      evicted = requests.size() < capacity ? null : next();
      requests.add(request);
    }
    if (evicted != null) {
      evicted.complete(Result.unanswered(Result.Outcome.LOST));
    }
  }

  @Override
  public synchronized @Nullable Request next() {
    if (requests.isEmpty()) {
      return null;
    }
    Collections.swap(requests, dice.below(requests.size()), requests.size() - 1);
    return requests.removeLast();
  }
}
