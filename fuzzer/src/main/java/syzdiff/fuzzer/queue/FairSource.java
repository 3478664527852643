package syzdiff.fuzzer.queue;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Source;

/** Stride scheduling: the source that is furthest behind its share is asked first. */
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
  public synchronized @Nullable Request next() {
    lanes.sort(Comparator.comparingDouble(lane -> lane.due));
    for (int i = 0; i < lanes.size(); i++) {
      Lane lane = lanes.get(i);
      Request request = lane.share.source().next();
      if (request != null) {
        // An idle lane saves up no credit, or it would shut the others out when it woke.
        lanes.subList(0, i).forEach(idle -> idle.due = lane.due);
        lane.due += 1 / lane.share.weight();
        return request;
      }
    }
    return null;
  }
}
