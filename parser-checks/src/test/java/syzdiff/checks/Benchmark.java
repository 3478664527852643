package syzdiff.checks;

import com.google.common.base.Ascii;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import syzdiff.prog.error.UserException;

/** Prints what each shape of input costs at two sizes, and how soon one past a limit is refused. */
public final class Benchmark {
  private static final int SCALE = 10;
  private static final int MIN_RUNS = 3;

  /** Small inputs are run for this long, so that the best run is one of compiled code. */
  private static final long MIN_NANOS = 200_000_000;

  private static final ThreadMXBean THREAD = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** Of the fastest run. Sizes are in megabytes. */
  private record Cost(double size, double millis, double allocated, String refusal) {}

  private Benchmark() {}

  /** Takes the parser's name, and optionally a part of the names of the shapes to measure. */
  public static void main(String[] args) {
    Check<?> check = Parsers.named(args[0]);
    for (Shape shape : check.shapes()) {
      if (args.length == 1 || shape.name().contains(args[1])) {
        System.out.printf("%-9s%-44s%s%n", args[0], shape.name(), figures(check, shape));
      }
    }
  }

  private static String figures(Check<?> check, Shape shape) {
    byte[] input = Inputs.bytes(shape.text().apply(shape.count()));
    Cost small = measure(check, input, shape.pastLimit() ? 1 : MIN_RUNS);
    if (shape.pastLimit()) {
      return String.format(
          Locale.ROOT,
          "%7.3f MB %7.1f ms %7.1f MB allocated: %s",
          small.size(),
          small.millis(),
          small.allocated(),
          small.refusal().isEmpty() ? "NOT REFUSED" : small.refusal());
    }
    Cost large = measure(check, Inputs.bytes(shape.text().apply(SCALE * shape.count())), MIN_RUNS);
    // The first figure of the small input may be one of code that was not yet compiled.
    small = measure(check, input, MIN_RUNS);
    return String.format(
        Locale.ROOT,
        "%7.3f MB %7.1f ms %7.1f MB allocated; at %dx: %7.1f ms (%4.1fx) %7.1f MB (%4.1fx) %s",
        small.size(),
        small.millis(),
        small.allocated(),
        SCALE,
        large.millis(),
        large.millis() / small.millis(),
        large.allocated(),
        large.allocated() / small.allocated(),
        large.refusal());
  }

  private static Cost measure(Check<?> check, byte[] input, int runs) {
    long start = THREAD.getCurrentThreadCpuTime();
    Cost best = once(check, input);
    for (int run = 1; run < runs || THREAD.getCurrentThreadCpuTime() - start < MIN_NANOS; run++) {
      Cost cost = once(check, input);
      best = cost.millis() < best.millis() ? cost : best;
    }
    return best;
  }

  private static Cost once(Check<?> check, byte[] input) {
    long bytes = THREAD.getCurrentThreadAllocatedBytes();
    long nanos = THREAD.getCurrentThreadCpuTime();
    String refusal = "";
    try {
      check.parse(input);
    } catch (UserException e) {
      refusal = Ascii.truncate(e.getMessage(), 150, "...").replace('\n', ' ');
    }
    return new Cost(
        input.length / 1e6,
        (THREAD.getCurrentThreadCpuTime() - nanos) / 1e6,
        (THREAD.getCurrentThreadAllocatedBytes() - bytes) / 1e6,
        refusal);
  }
}
