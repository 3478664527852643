package syzdiff.executor.rpc;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import syzdiff.executor.encoding.Bytecode;
import syzdiff.executor.encoding.Effect;
import syzdiff.executor.encoding.Lowering;
import syzdiff.executor.encoding.Step;
import syzdiff.executor.encoding.TimeLimits;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Feature;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.wire.CallReport;
import syzdiff.executor.wire.Execute;
import syzdiff.executor.wire.Execution;
import syzdiff.executor.wire.Ready;
import syzdiff.executor.wire.SetUp;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;

/** Translates between the gRPC messages and the values that the fuzzer works with. */
final class Messages {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
  private static final int MAX_TEXT = 1000;
  private static final int COMPARISON_WORDS = 4;

  /** Poisoning the heap counts towards the time limit of the program. */
  private static final int POISON_MILLIS = 10_000;

  private Messages() {}

  static SetUp setUp(Environment environment) throws IOException {
    return SetUp.newBuilder()
        .setSandbox(SetUp.Sandbox.valueOf(environment.sandbox().name()))
        .setCover(environment.cover())
        .setCoverEdges(environment.coverEdges())
        .setRemoteCover(environment.remoteCover())
        .setHostBootId(Files.exists(BOOT_ID) ? Files.readString(BOOT_ID).strip() : "")
        .build();
  }

  static GuestInfo info(Ready ready) {
    Map<Feature, String> missing = new EnumMap<>(Feature.class);
    for (Feature feature : Feature.values()) {
      String reason = ready.getFeaturesOrDefault(feature.name(), "the agent did not look for it");
      if (!reason.isEmpty()) {
        missing.put(feature, printable(reason));
      }
    }
    return new GuestInfo(
        missing, printable(ready.getKernelVersion().strip()), ready.getKaslrOffset());
  }

  static Execute execute(
      Request request, Environment environment, Function<Preemption, OptionalLong> addresses) {
    Program program = request.program();
    List<Step> steps = Lowering.lower(program, environment);
    return Execute.newBuilder()
        .setCollect(Execute.Collect.valueOf(request.options().collect().name()))
        .setThreaded(request.options().threaded())
        .setFresh(request.options().fresh())
        .setEffects(Effect.mask(Effect.of(steps)))
        .setLimitMillis(
            TimeLimits.programMillis(program, environment)
                + (request.options().poison() == 0 ? 0 : POISON_MILLIS))
        .setCalls(program.size())
        .setCode(
            UnsafeByteOperations.unsafeWrap(Bytecode.encode(steps, request.options(), addresses)))
        .build();
  }

  static Result result(Execution execution, int expectedCalls) throws IOException {
    if (execution.getCallsCount() != expectedCalls) {
      throw new IOException(
          "the guest reported %d calls of %d".formatted(execution.getCallsCount(), expectedCalls));
    }
    Result.Outcome outcome =
        switch (execution.getOutcome()) {
          case COMPLETED -> Result.Outcome.COMPLETED;
          case EXITED -> Result.Outcome.EXITED;
          case TIMED_OUT -> Result.Outcome.TIMED_OUT;
          case UNRECOGNIZED -> throw new IOException("the guest reported an unknown outcome");
        };
    List<CallResult> calls = new ArrayList<>(expectedCalls);
    for (CallReport call : execution.getCallsList()) {
      calls.add(call(call));
    }
    Duration elapsed =
        Duration.ofNanos(Integer.toUnsignedLong(execution.getElapsedMicros()) * 1000);
    return new Result(outcome, List.copyOf(calls), call(execution.getBackground()), elapsed);
  }

  /** Makes a guest's text fit for a terminal. */
  static String printable(String text) {
    return CharMatcher.inRange(' ', '~')
        .negate()
        .replaceFrom(Ascii.truncate(text, MAX_TEXT, "..."), '?');
  }

  private static CallResult call(CallReport call) throws IOException {
    CallResult.State state =
        switch (call.getState()) {
          case NOT_RUN -> CallResult.State.NOT_RUN;
          case UNFINISHED -> CallResult.State.UNFINISHED;
          case FINISHED -> CallResult.State.FINISHED;
          case UNRECOGNIZED -> throw new IOException("the guest reported an unknown call state");
        };
    int[] signal = new int[call.getSignalCount()];
    Arrays.setAll(signal, call::getSignal);
    return new CallResult(
        state,
        call.getBlocked(),
        call.getFaultInjected(),
        call.getErrno(),
        call.getValue(),
        signal,
        longs(call.getCoverageCount(), call::getCoverage),
        longs(call.getWatchedCount(), call::getWatched),
        comparisons(call),
        call.getData().toByteArray());
  }

  private static List<Comparison> comparisons(CallReport call) {
    List<Comparison> comparisons = new ArrayList<>(call.getComparisonsCount() / COMPARISON_WORDS);
    for (int i = 0; i + COMPARISON_WORDS <= call.getComparisonsCount(); i += COMPARISON_WORDS) {
      int type = (int) call.getComparisons(i);
      comparisons.add(
          new Comparison(
              call.getComparisons(i + 3),
              call.getComparisons(i + 1),
              call.getComparisons(i + 2),
              1 << ((type >> 1) & 3),
              (type & 1) != 0));
    }
    return List.copyOf(comparisons);
  }

  private static long[] longs(int count, IntToLongFunction element) {
    long[] values = new long[count];
    Arrays.setAll(values, element);
    return values;
  }
}
