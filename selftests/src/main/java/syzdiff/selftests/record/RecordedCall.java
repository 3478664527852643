package syzdiff.selftests.record;

import com.google.common.primitives.Longs;
import java.util.List;
import syzdiff.prog.api.Internal;

/**
 * One system call of a test.
 *
 * @param name without a variant
 * @param result negative for an error, and for a call that never returned
 */
@Internal
public record RecordedCall(
    String name,
    int thread,
    List<Long> args,
    long result,
    CapturedMemory before,
    CapturedMemory after) {
  /** A call that succeeded and wrote nothing. */
  public static RecordedCall of(String name, long result, CapturedMemory memory, long... args) {
    return new RecordedCall(name, 0, Longs.asList(args), result, memory, new CapturedMemory());
  }

  public long arg(int index) {
    return index < args.size() ? args.get(index) : 0;
  }

  public boolean succeeded() {
    return result >= 0;
  }
}
