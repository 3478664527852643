package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.mutation.Retries;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

class FaultJobTest {
  private static Program parse(String text) {
    return ProgramText.parse(Descriptions.bundled(), text, Strictness.STRICT);
  }

  /** The fault numbers that a job tries on a call with so many points, each with its own path. */
  private static List<Integer> tried(int points, IntUnaryOperator path)
      throws InterruptedException {
    List<Integer> numbers = new ArrayList<>();
    new FaultJob(
            (program, options) -> {
              int nth = program.call(0).properties().failNth();
              numbers.add(nth);
              CallResult call =
                  new CallResult(
                      CallResult.State.FINISHED,
                      false,
                      nth <= points,
                      0,
                      0,
                      new int[0],
                      new long[0],
                      new long[] {path.applyAsInt(nth)},
                      List.of());
              return new Result(
                  Result.Outcome.COMPLETED, List.of(call), CallResult.NOT_RUN, Duration.ZERO);
            },
            parse("alarm(1)"),
            0,
            (program, result) -> {})
        .run();
    return numbers;
  }

  @Test
  void aLonePointAmongTheFirstSixtyIsNeverSkipped() throws InterruptedException {
    assertThat(tried(900, nth -> 0)).containsAll(IntStream.rangeClosed(1, 60).boxed().toList());
  }

  @Test
  void eachPointOfAShortCallIsFailed() throws InterruptedException {
    assertThat(tried(5, nth -> 0)).containsExactly(1, 2, 3, 4, 5, 6);
  }

  @Test
  void aSinglePointBetweenTwoLongRunsIsFound() throws InterruptedException {
    assertThat(tried(900, nth -> Integer.compare(nth, 777))).contains(777).hasSizeLessThan(110);
  }

  @Test
  void aFailedCallIsTriedAgain() {
    assertThat(Retries.of(parse("alarm(1) (fail_nth: 2)")))
        .contains(parse("alarm(1) (fail_nth: 2)\nalarm(1)"));
  }
}
