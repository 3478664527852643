package syzdiff.fuzzer.queue;

import static com.google.common.base.Preconditions.checkArgument;

import syzdiff.executor.request.Source;

/** A source, and the weight of its claim on the VMs. */
public record Share(Source source, double weight) {
  public Share {
    checkArgument(weight > 0, "a share's weight must be positive");
  }
}
