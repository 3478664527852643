package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import syzdiff.executor.request.CallResult;
import syzdiff.prog.program.Program;

@Timeout(60)
class BacklogTest {
  private final Backlog backlog = new Backlog(() -> 0);

  private static Mismatch mismatch(int errno, boolean reachedPatch) {
    Answer success = new Answer(CallResult.State.FINISHED, 0, null);
    Answer failure = new Answer(CallResult.State.FINISHED, errno, null);
    return new Mismatch(
        Program.EMPTY, new Difference(0, "read", failure, success), reachedPatch, 0);
  }

  @Test
  void aFloodOfNoiseDoesNotPushOutAMismatchThatReachedThePatch() throws Exception {
    for (int errno = 2; errno < 3 * Backlog.CAPACITY; errno++) {
      backlog.offer(mismatch(errno, errno == Backlog.CAPACITY * 2));
    }
    assertThat(backlog.take()).isEqualTo(mismatch(Backlog.CAPACITY * 2, true));
  }

  @Test
  void aFlakyGroupIsPassedOverForEverLongerButNotForGood() throws Exception {
    List<Integer> skips = new ArrayList<>();
    for (int round = 0; round < 4; round++) {
      int skipped = 0;
      while (!backlog.offer(mismatch(1, false))) {
        skipped++;
      }
      skips.add(skipped);
      backlog.take();
      backlog.done(true, 0, 0);
    }
    assertThat(skips).containsExactly(0, 1, 4, 16);
    assertThat(backlog.offer(mismatch(1, true))).as("the same group near the patch").isTrue();
  }
}
