package syzdiff.repro.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import syzdiff.executor.request.CallResult;
import syzdiff.prog.program.Program;
import syzdiff.repro.fake.Fakes;

@Timeout(60)
class BacklogTest {
  private final AtomicInteger now = new AtomicInteger();
  private final Backlog backlog = new Backlog(now::get);

  private static Mismatch accepted(int errno) {
    Answer success = new Answer(CallResult.State.FINISHED, 0, null);
    Answer failure = new Answer(CallResult.State.FINISHED, errno, null);
    return new Mismatch(
        Program.EMPTY, new Difference(0, "read", success, failure, List.of("f")), true, true, 0);
  }

  @Test
  void whatIsNewlyAcceptedGetsItsCheapStepsEarlyAndTheRestLater() throws Exception {
    backlog.offer(accepted(1));
    backlog.offer(accepted(2));
    backlog.offer(mismatch(3, true));
    assertThat(backlog.take()).isEqualTo(mismatch(3, true));
    assertThat(backlog.mayPostpone()).isFalse();
    backlog.done(Backlog.Ending.CONFIRMED);
    for (int errno = 1; errno <= 2; errno++) {
      assertThat(backlog.take()).isEqualTo(accepted(errno));
      assertThat(backlog.mayPostpone()).isTrue();
      backlog.done(Backlog.Ending.POSTPONED);
    }
    assertThat(backlog.open()).hasSize(2);

    now.set(120);
    assertThat(backlog.take()).isEqualTo(accepted(1));
    assertThat(backlog.mayPostpone() || backlog.mustYield()).isFalse();
    backlog.yieldTo(() -> true);
    assertThat(backlog.mustYield()).as("to a crash").isTrue();
  }

  private static Mismatch mismatch(int errno, boolean reachedPatch) {
    Answer success = new Answer(CallResult.State.FINISHED, 0, null);
    Answer failure = new Answer(CallResult.State.FINISHED, errno, null);
    return new Mismatch(
        Program.EMPTY,
        new Difference(0, "read", failure, success, List.of()),
        reachedPatch,
        false,
        0);
  }

  @Test
  void aFloodOfNoiseDoesNotPushOutAMismatchThatReachedThePatch() throws Exception {
    for (int errno = 2; errno < 3 * Backlog.CAPACITY; errno++) {
      backlog.offer(mismatch(errno, errno == Backlog.CAPACITY * 2));
    }
    assertThat(backlog.take()).isEqualTo(mismatch(Backlog.CAPACITY * 2, true));
  }

  @Test
  void aFullBacklogStillNamesEveryGroup() {
    for (int errno = 1; errno <= 2 * Backlog.CAPACITY; errno++) {
      backlog.offer(mismatch(errno, true));
    }
    assertThat(backlog.open()).hasSize(2 * Backlog.CAPACITY).allMatch(OpenMismatch::inChangedCode);
  }

  @Test
  void neitherNoiseNorAMismatchAwayFromThePatchGetsTheGrace() throws Exception {
    backlog.offer(mismatch(1, true));
    backlog.take();
    backlog.done(Backlog.Ending.FLAKY);
    Fakes.await(() -> backlog.offer(mismatch(1, true)));
    backlog.offer(mismatch(2, false));

    backlog.drain(Duration.ofDays(1));
    assertThat(backlog.open()).map(OpenMismatch::inChangedCode).containsExactly(false);
  }

  @Test
  void aCheckAwayFromThePatchStopsWhenItsTimeIsUsedUpOrAnUrgentOneWaits() throws Exception {
    backlog.offer(mismatch(1, false));
    now.set(100);
    backlog.take();
    now.set(104);
    assertThat(backlog.isOutOfTime()).isFalse();
    now.set(106);
    assertThat(backlog.isOutOfTime()).isTrue();

    assertThat(backlog.mustYield()).isFalse();
    backlog.offer(mismatch(2, true));
    assertThat(backlog.mustYield()).isTrue();

    backlog.holds(true);
    assertThat(backlog.mustYield() || backlog.isOutOfTime())
        .as("once it reaches the patch")
        .isFalse();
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
      now.addAndGet(100);
      backlog.take();
      backlog.done(Backlog.Ending.FLAKY);
    }
    assertThat(skips).containsExactly(0, 1, 4, 16);
    assertThat(backlog.offer(mismatch(1, true))).as("the same group near the patch").isTrue();
  }
}
