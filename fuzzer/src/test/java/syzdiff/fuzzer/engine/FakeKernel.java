package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Collect;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;

/**
 * Every call has one point of its own and one flaky edge. {@code eventfd} also enters a function
 * whose first branch needs a magic value, and whose second needs a fault on top of that.
 */
final class FakeKernel {
  static final long ENTRY = 1_000_000;
  static final long MAGIC_BRANCH = 1_000_010;
  static final long FAULT_BRANCH = 1_000_020;
  static final int MAGIC = 0x5eed1234;

  /** {@code alarm} has a further point for each of 5,000 values from this one on. */
  static final int OWN_POINTS = 700_000;

  private int flakyEdge = -1;

  Result run(Request request) {
    List<CallResult> calls =
        request.program().calls().stream().map(call -> run(call, request.options())).toList();
    return new Result(Result.Outcome.COMPLETED, calls, CallResult.NOT_RUN, Duration.ZERO);
  }

  private CallResult run(Call call, RunOptions options) {
    LongList points = LongArrayList.of(call.syscall().id());
    List<Comparison> comparisons = List.of();
    int failNth = call.properties().failNth();
    if (call.syscall().name().equals("eventfd")) {
      long value = call.find(NumberArg.class).getFirst().value();
      points.add(ENTRY);
      comparisons = List.of(new Comparison(ENTRY + 5, MAGIC, value & 0xffffffffL, 4, true));
      if ((int) value == MAGIC) {
        points.add(MAGIC_BRANCH);
        if (failNth == 2) {
          points.add(FAULT_BRANCH);
        }
      }
    }
    if (call.syscall().name().equals("alarm")) {
      long value = call.find(NumberArg.class).getFirst().value();
      if (value >= OWN_POINTS && value < OWN_POINTS + 5000) {
        points.add(value);
      }
    }
    return new CallResult(
        CallResult.State.FINISHED,
        false,
        failNth == 1 || failNth == 2,
        0,
        0,
        IntStream.concat(points.longStream().mapToInt(p -> (int) p), IntStream.of(flakyEdge--))
            .toArray(),
        points.toLongArray(),
        points.longStream().filter(point -> point >= ENTRY).toArray(),
        options.collect() == Collect.COMPARISONS ? comparisons : List.of());
  }
}
