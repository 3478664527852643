package syzdiff.app.campaign;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.List;
import syzdiff.app.result.RunDetails;

/** Samples for the charts. When there are too many, every other one goes and the pace halves. */
final class Timeline {
  private static final int MAX_SAMPLES = 1000;

  @GuardedBy("this")
  private List<RunDetails.Sample> samples = new ArrayList<>();

  @GuardedBy("this")
  private double spacingSeconds = 1;

  synchronized List<RunDetails.Sample> add(RunDetails.Sample sample) {
    if (samples.isEmpty() || sample.seconds() >= samples.getLast().seconds() + spacingSeconds) {
      samples.add(sample);
    }
    if (samples.size() > MAX_SAMPLES) {
      samples = new ArrayList<>(Lists.transform(Lists.partition(samples, 2), List::getFirst));
      spacingSeconds *= 2;
    }
    return List.copyOf(samples);
  }
}
