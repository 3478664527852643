package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

class JobPoolTest {
  @Test
  void aRunningJobGivesWayToAMorePressingOneButNotToItsEqual() throws Exception {
    List<String> order = new CopyOnWriteArrayList<>();
    CountDownLatch done = new CountDownLatch(1);
    try (JobPool pool = new JobPool("test", 1, Dice.seeded(1))) {
      ProgramExecutor executor =
          pool.givingWay((program, options) -> {
            order.add("program");
            return Result.unanswered(Result.Outcome.LOST);
          });

      pool.submit(
          5,
          dice -> {
            pool.submit(
                5,
                equal -> {
                  order.add("equal");
                  done.countDown();
                });
            pool.submit(4, pressing -> order.add("pressing"));
            executor.run(new Program(List.of()), RunOptions.FUZZ);
          });
      done.await();
    }

    assertThat(order).containsExactly("pressing", "program", "equal");
  }
}
