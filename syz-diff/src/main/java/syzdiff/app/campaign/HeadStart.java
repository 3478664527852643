package syzdiff.app.campaign;

import java.util.Objects;
import syzdiff.app.result.Options;

/**
 * For how many seconds the fuzzer has the cores to itself. Compiling and booting for the tree's
 * tests takes one of them for a minute or so, and most crashes come early.
 */
final class HeadStart {
  private static final int MIN_BEFORE_TESTS = 30;
  private static final int MAX_SECONDS = 180;

  private HeadStart() {}

  static long beforeTests(Options options) {
    return Math.max(MIN_BEFORE_TESTS, part(options, 3));
  }

  /** For a fuzzer that has reached the patch without the tests' calls. */
  static long beforeRecording(Options options) {
    return part(options, 2);
  }

  private static long part(Options options, int divisor) {
    double time = Objects.requireNonNullElse(options.timeSeconds(), Double.POSITIVE_INFINITY);
    return (long) Math.min(MAX_SECONDS, time / divisor);
  }
}
