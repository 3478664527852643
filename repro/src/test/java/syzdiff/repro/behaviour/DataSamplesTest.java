package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.program;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.RunOptions;
import syzdiff.prog.program.Program;
import syzdiff.repro.fake.Fakes;
import syzdiff.repro.lab.CallReach;
import syzdiff.repro.lab.PatchFacts;

class DataSamplesTest {
  private final Fakes fakes = new Fakes();
  private String reached = "";
  private final DataSamples samples =
      new DataSamples(
          new PatchFacts(
              Set.of(),
              Map.of(),
              (program, result) -> true,
              call -> new CallReach(List.of(reached), true)));

  private void offer(String function, String call) {
    reached = function;
    Program program = program(call);
    samples.offer(program, fakes.patched.run(program, RunOptions.FUZZ));
  }

  @Test
  void aFunctionWithManyOrCostlyUsesGetsNoMoreTimeThanAnother() {
    List<String> drawn = new ArrayList<>();
    for (int i = 0; i < 22; i++) {
      offer("busy", "eventfd(0x5)");
      offer("busy", "eventfd2(0x5, 0x0)");
      offer("quiet", "getpid");
      DataSamples.Reaching sample = samples.next().orElseThrow();
      drawn.add(sample.program().call(0).syscall().name());
      samples.spent(sample, sample.functions().contains("busy") ? 10 : 1);
    }

    assertThat(drawn)
        .filteredOn(call -> !call.equals("getpid"))
        .containsExactlyInAnyOrder("eventfd", "eventfd2");
  }
}
