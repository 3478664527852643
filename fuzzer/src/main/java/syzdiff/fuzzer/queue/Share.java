package syzdiff.fuzzer.queue;

import syzdiff.executor.request.Source;
import static com.google.common.base.Preconditions.checkArgument;

/** A source, and the weight of its claim on the VMs. */
public record Share(Source source, double weight) {
  public Share {
    checkArgument(weight > 0, "a share's weight must be positive");
  }
}
