package syzdiff.repro.race;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

class RaceCandidatesTest {
  private static final long CHANGED = 1;

  private final RaceCandidates candidates =
      new RaceCandidates(
          LongSet.of(CHANGED), LongSet.of(CHANGED), Descriptions.bundled().syscall("close"));

  private static Program parse(String... calls) {
    return ProgramText.parse(Descriptions.bundled(), String.join("\n", calls), Strictness.STRICT);
  }

  /** Only fsync runs changed code. */
  private void offer(String... calls) {
    offer(0, calls);
  }

  private void offer(int errno, String... calls) {
    Program program = parse(calls);
    List<CallResult> results =
        program.syscalls().stream()
            .map(call ->
                new CallResult(
                    CallResult.State.FINISHED,
                    false,
                    false,
                    errno,
                    0,
                    new int[0],
                    new long[0],
                    call.name().equals("fsync") ? new long[] {CHANGED} : new long[0],
                    List.of()))
            .toList();
    candidates.offer(
        program, new Result(Result.Outcome.COMPLETED, results, CallResult.NOT_RUN, Duration.ZERO));
  }

  private List<CallPair> takeAll() {
    return Stream.generate(candidates::take)
        .takeWhile(Optional::isPresent)
        .map(Optional::get)
        .toList();
  }

  @Test
  void aCallMeetsItselfACloseAndTheCallsOnItsObject() {
    offer("r0 = eventfd(0x1)", "fsync(r0)", "fdatasync(r0)", "r1 = eventfd(0x2)", "syncfs(r1)");

    assertThat(takeAll().stream().map(CallPair::program))
        .containsExactly(
            parse("r0 = eventfd(0x1)", "fsync(r0)", "fsync(r0)", "fsync(r0)"),
            parse("r0 = eventfd(0x1)", "fsync(r0)", "fsync(r0)"),
            parse("r0 = eventfd(0x1)", "fsync(r0)", "close(r0)"),
            parse("r0 = eventfd(0x1)", "fsync(r0)", "fdatasync(r0)"));
  }

  @Test
  void callsThatFailDoNotUseUpTheTurnOfOneThatSucceeds() {
    for (int i = 0; i < 10; i++) {
      offer(22, "r0 = eventfd(0x1)", "fsync(r0)");
    }
    offer("r0 = eventfd(0x2)", "fsync(r0)");

    assertThat(takeAll().getFirst().program().call(0))
        .isEqualTo(parse("r0 = eventfd(0x2)", "fsync(r0)").call(0));
  }

  @Test
  void aProgramThatStaysAwayFromThePatchOrHasAFaultGivesNoPair() {
    offer("r0 = eventfd(0x1)", "fdatasync(r0)");
    offer("r0 = eventfd(0x1)", "fsync(r0) (fail_nth: 1)");

    assertThat(takeAll()).isEmpty();
  }

  @Test
  void theScheduleIsPartOfTheProgramsText() {
    offer("r0 = eventfd(0x1)", "fsync(r0)");
    Program race = takeAll().getFirst().program(new Preemption("f", "fs/a.c", 7, "g.isra.0", 0x1c));

    String text = ProgramText.format(race);
    assertThat(text).contains("fsync(r0) (preempt_at: \"f fs/a.c:7 g.isra.0+0x1c\")\nfsync(r0)\n");
    assertThat(parse(text)).isEqualTo(race);
  }

  private Schedules.Schedule schedule(CallPair pair, String function, int line, int rank) {
    return new Schedules.Schedule(
        rank, new Preemption(function, "a.c", line, function, line), pair);
  }

  @Test
  void aPlaceThatHasBeenTriedWaitsAndOneThatCrashedIsDropped() {
    offer("r0 = eventfd(0x1)", "fsync(r0)");
    List<CallPair> pairs = takeAll();
    Schedules schedules = new Schedules();
    for (CallPair pair : pairs.subList(0, 2)) {
      schedules.addAll(
          List.of(schedule(pair, "f", 1, 0), schedule(pair, "f", 2, 1), schedule(pair, "g", 3, 2)));
    }

    assertThat(schedules.take().orElseThrow().place().line()).isEqualTo(1);
    Schedules.Schedule second = schedules.take().orElseThrow();
    assertThat(second.place().line()).isEqualTo(2);
    schedules.crashed(second);
    assertThat(Stream.generate(schedules::take).limit(3).flatMap(Optional::stream))
        .extracting(each -> each.place().function())
        .containsExactly("g", "g");
  }
}
