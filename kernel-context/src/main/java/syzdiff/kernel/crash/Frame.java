package syzdiff.kernel.crash;

import org.jspecify.annotations.Nullable;

/**
 * One function on a stack.
 *
 * @param function its name in the source, without a compiler's suffix such as {@code .isra.0}
 * @param offset bytes into the symbol; an inlined frame has the offset of the one that holds it
 * @param file relative to the source tree; null until symbolised
 * @param touched whether the patch changed this place
 */
public record Frame(
    String function,
    long offset,
    @Nullable String file,
    int line,
    boolean inlined,
    boolean touched) {

  /** A frame as the console gives it, with no source position. */
  public static Frame of(String function, long offset) {
    return new Frame(function, offset, null, 0, false, false);
  }
}
