package syzdiff.kernel.heap;

import syzdiff.prog.api.Internal;

/**
 * What a kernel has gained and can never give back.
 *
 * @param count objects or pages that no chain of pointers leads to, or references that exceed the
 *     pointers to their struct
 * @param direct those of them that not even another lost object points to
 */
@Internal
public record Loss(long count, long direct) {
  public static final Loss NONE = new Loss(0, 0);

  Loss plus(Loss other) {
    return new Loss(count + other.count, direct + other.direct);
  }
}
