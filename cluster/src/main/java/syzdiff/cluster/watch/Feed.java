package syzdiff.cluster.watch;

import java.io.IOException;
import java.time.Duration;
import syzdiff.prog.api.Internal;

/** A source of whole series. */
@Internal
public interface Feed {
  /** A cover letter has the {@code base-commit:} line, and may be delivered after its patches. */
  Duration COVER_WAIT = Duration.ofMinutes(10);

  /** A series that still has a gap after this long is forgotten. */
  Duration GAP_WAIT = Duration.ofDays(2);

  /**
   * Adds the series that have become whole to the state, and only then moves its cursor there. So
   * after a crash a series may be added again, but none is lost.
   */
  void poll(WatchState state) throws IOException, InterruptedException;
}
