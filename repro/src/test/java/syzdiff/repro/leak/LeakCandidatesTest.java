package syzdiff.repro.leak;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.repro.fake.Fakes.program;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Program;

class LeakCandidatesTest {
  private final FakeHeap kernel = new FakeHeap();
  private final LeakCandidates candidates =
      new LeakCandidates(
          LongSet.of(
              FakeHeap.point(program("sync").call(0)), FakeHeap.point(program("getuid").call(0))));

  private void offer(String... calls) {
    candidates.offer(program(calls), kernel.resultOf(program(calls)));
  }

  private List<Program> take() {
    return candidates.take(10).stream().map(LeakCandidates.Candidate::program).toList();
  }

  @Test
  void onlyTheShortestWayToEachPathThroughThePatchWaits() {
    offer("getpid");
    offer("getpid", "gettid", "sync");
    offer("getpid", "sync", "gettid", "gettid");

    assertThat(take()).containsExactly(program("getpid", "sync"));
  }

  @Test
  void aPathGetsTwoProgramsAndANewPathGoesFirst() {
    offer("sync");
    take();
    offer("sync");
    assertThat(candidates.hasNewPath()).isFalse();
    offer("getpid", "getuid");
    assertThat(take()).containsExactly(program("getpid", "getuid"), program("sync"));

    offer("sync");
    assertThat(take()).isEmpty();
  }

  @Test
  void programsThatTakeALeakingPathAreLeftOut() {
    offer("sync", "getuid");
    Program reproducer = program("sync", "getpid");

    assertThat(candidates.leaks(reproducer, kernel.resultOf(reproducer))).isZero();
    offer("sync", "getuid");
    assertThat(take()).isEmpty();
    offer("getuid");
    assertThat(take()).containsExactly(program("getuid"));
  }
}
