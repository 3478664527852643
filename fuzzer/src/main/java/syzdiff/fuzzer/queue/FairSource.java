package syzdiff.fuzzer.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Source;

/**
 * Stride scheduling: the source that is furthest behind its share is asked first. No lock is held
 * meanwhile, so that VMs make their programs side by side.
 */
final class FairSource implements Source {
  private static final class Lane {
    final Share share;
    double due;

    Lane(Share share) {
      this.share = share;
    }
  }

  @GuardedBy("this")
  private final List<Lane> lanes = new ArrayList<>();

  FairSource(List<Share> shares) {
    shares.forEach(share -> lanes.add(new Lane(share)));
  }

  @Override
  public @Nullable Request next() {
    List<Lane> order = byDue();
    for (int i = 0; i < order.size(); i++) {
      Request request = order.get(i).share.source().next();
      if (request != null) {
        charge(order.get(i), order.subList(0, i));
        return request;
      }
    }
    return null;
  }

  private synchronized List<Lane> byDue() {
    lanes.sort(Comparator.comparingDouble(lane -> lane.due));
    return List.copyOf(lanes);
  }

  private synchronized void charge(Lane served, List<Lane> idle) {
    // An idle lane saves up no credit, or it would shut the others out when it woke.
    idle.forEach(lane -> lane.due = Math.max(lane.due, served.due));
    served.due += 1 / served.share.weight();
  }
}
