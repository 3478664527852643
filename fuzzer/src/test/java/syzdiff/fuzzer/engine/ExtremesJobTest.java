package syzdiff.fuzzer.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.Result;
import syzdiff.prog.generation.Dictionary;
import syzdiff.prog.generation.Mentions;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;

class ExtremesJobTest {
  private static final Program PROGRAM =
      ProgramText.parse(Descriptions.bundled(), "alarm(0x5)\neventfd(0x7)", Strictness.STRICT);
  private static final Mentions SECONDS =
      new Mentions(new Dictionary(List.of(), Set.of("MAX_SECONDS")));

  private final List<String> ran = new ArrayList<>();
  private final ExtremesJob job =
      new ExtremesJob((program, options) -> {
        ran.add(ProgramText.format(program).strip().replace('\n', ' '));
        return Result.unanswered(Result.Outcome.LOST);
      });

  @Test
  void aFieldThatThePatchNamesGetsEveryExtremeAndTheRestStays() throws Exception {
    job.named(PROGRAM, SECONDS);

    assertThat(ran)
        .allMatch(text -> text.endsWith("eventfd(0x7)"))
        .map(text -> text.split(" ", 2)[0])
        .contains("alarm(0x0)", "alarm(0xffffffff)", "alarm(0x80000000)", "alarm(0x7fffffff)");
  }

  @Test
  void otherFieldsGetTwoValuesOnce() throws Exception {
    job.others(PROGRAM, call -> call == 1);
    job.others(PROGRAM, call -> call == 1);

    assertThat(ran).containsExactly("alarm(0x5) eventfd(0xffffffff)", "alarm(0x5) eventfd(0x0)");
  }

  @Test
  void theBuffersOfTheChosenCallsAreFilledWithOnes() throws Exception {
    String write = "write(0xffffffffffffffff, &(0x7f0000000000)=\"0100\", 0x2)\n";

    job.fill(
        ProgramText.parse(Descriptions.bundled(), write.repeat(2), Strictness.STRICT),
        call -> call == 1);

    assertThat(ran).singleElement().asString().containsSubsequence("0100", "\"ffff\"");
  }

  @Test
  void aShortEndingOfAnIdentifierNamesNothing() {
    Mentions mentions = new Mentions(new Dictionary(List.of(), Set.of("TCA_X_BURST", "hdr_len")));

    assertThat(List.of("burst", "tca_x_burst", "hdr_len")).allMatch(mentions::has);
    assertThat(List.of("len", "tca", "urst")).noneMatch(mentions::has);
  }
}
