package syzdiff.fuzzer.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.Request;
import syzdiff.executor.request.Result;
import syzdiff.executor.request.RunOptions;
import syzdiff.executor.request.Source;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

class QueuesTest {
  private static Request request() {
    return new Request(Program.EMPTY, RunOptions.PLAIN);
  }

  @Test
  void aFullRandomQueueAnswersWhatItDropsAndNeverGrows() {
    RandomQueue queue = new RandomQueue(10, Dice.seeded(1));
    List<Result> dropped = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      Request request = request();
      request.whenDone(dropped::add);
      queue.submit(request);
    }
    assertThat(dropped).hasSize(90).allMatch(result -> result.outcome() == Result.Outcome.LOST);
    assertThat(Stream.generate(queue::next).takeWhile(Objects::nonNull)).hasSize(10);
  }

  @Test
  void aClosedQueueAnswersWaitingAndLaterRequests() throws Exception {
    PlainQueue queue = new PlainQueue();
    Request waiting = request();
    queue.submit(waiting);
    queue.close();
    assertThat(waiting.await().outcome()).isEqualTo(Result.Outcome.LOST);
    assertThat(queue.run(Program.EMPTY, RunOptions.PLAIN).outcome()).isEqualTo(Result.Outcome.LOST);
  }

  @Test
  void sharesFollowTheirWeightsAndIdleOnesSaveNoCredit() {
    AtomicBoolean awake = new AtomicBoolean();
    AtomicInteger heavy = new AtomicInteger();
    Source sleeper =
        Sources.tee(() -> awake.get() ? request() : null, r -> heavy.incrementAndGet());
    Source source = Sources.shared(new Share(sleeper, 3), new Share(QueuesTest::request, 1));
    assertThat(Stream.generate(source::next).limit(1000)).doesNotContainNull();
    awake.set(true);
    assertThat(Stream.generate(source::next).limit(400)).doesNotContainNull();
    assertThat(heavy.get()).isBetween(298, 302);
  }

  @Test
  void aMappedSourceChangesTheResultOnItsWayBack() throws Exception {
    Request original = request();
    Source source = Sources.mapped(() -> original, r -> Result.unanswered(Result.Outcome.CRASHED));
    source.next().complete(Result.unanswered(Result.Outcome.LOST));
    assertThat(original.await().outcome()).isEqualTo(Result.Outcome.CRASHED);
  }
}
