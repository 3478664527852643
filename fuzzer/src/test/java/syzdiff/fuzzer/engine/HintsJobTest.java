package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Comparison;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

class HintsJobTest {
  private static final long WANTED = 0x5eed;

  private final List<List<Long>> ran = new ArrayList<>();

  /** The last call compares what the second has stored, but only if the third stored a zero. */
  private Result kernel(Program program, RunOptions options) {
    List<Long> values =
        program.calls().stream()
            .map(call -> call.find(NumberArg.class).getFirst().value())
            .toList();
    ran.add(values);
    List<Comparison> comparisons =
        values.get(2) == 0 ? List.of(new Comparison(1, WANTED, values.get(1), 4, true)) : List.of();
    CallResult each =
        new CallResult(
            CallResult.State.FINISHED,
            false,
            false,
            0,
            0,
            new int[0],
            new long[0],
            new long[0],
            comparisons);
    return new Result(
        Result.Outcome.COMPLETED, Collections.nCopies(4, each), CallResult.NOT_RUN, Duration.ZERO);
  }

  @Test
  void aZeroThatAnEarlierCallStoredIsTracedToItsFieldAndTheDecidingZeroStays() throws Exception {
    Program program =
        ProgramText.parse(Descriptions.bundled(), "eventfd(0x0)\n".repeat(4), Strictness.STRICT);

    new HintsJob()
        .run(
            Dice.seeded(1),
            this::kernel,
            program,
            3,
            point -> OptionalInt.of(0),
            80,
            HintsJob.Scope.PROMISING);

    assertThat(ran).anyMatch(values -> values.get(1) == WANTED && values.get(2) == 0);
  }
}
