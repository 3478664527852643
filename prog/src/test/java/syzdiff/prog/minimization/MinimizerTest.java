package syzdiff.prog.minimization;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Program;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.text.ProgramText;

class MinimizerTest {
  private static final String NOISE = "syz_t_nothing()\n".repeat(10);
  private static final String OPEN = "r0 = syz_t_open()\n";
  private static final String PREPARE = "syz_t_use(r0, 0x1, 0x0)\n";
  private static final String USE = "syz_t_use(r0, 0x2, 0x0)\n";

  private final List<Program> asked = new ArrayList<>();

  @Test
  void unrelatedCallsGoInOneStep() throws InterruptedException {
    Minimized result =
        minimize(NOISE + OPEN + NOISE + USE + NOISE, 21, Mode.CALLS, text -> text.contains(USE));
    assertThat(result).isEqualTo(new Minimized(Fixtures.parse(OPEN + USE), 1));
    assertThat(asked).hasSize(2);
  }

  @Test
  void aCallThatPreparesTheResourceIsKept() throws InterruptedException {
    Minimized result =
        minimize(
            OPEN + NOISE + PREPARE + NOISE + USE, 22, Mode.CALLS, text -> text.contains(PREPARE));
    assertThat(result).isEqualTo(new Minimized(Fixtures.parse(OPEN + PREPARE + USE), 2));
    assertThat(asked).hasSizeLessThanOrEqualTo(4);
  }

  @Test
  void withNoKeptCallConnectedCallsAreTriedTogether() throws InterruptedException {
    Minimized result =
        minimize(NOISE + OPEN + PREPARE + NOISE + USE, -1, Mode.CALLS, text -> text.contains(USE));
    assertThat(result).isEqualTo(new Minimized(Fixtures.parse(OPEN + USE), -1));
    assertThat(asked).hasSizeLessThanOrEqualTo(5).doesNotHaveDuplicates();
  }

  @Test
  void callsWithNoVisibleTieAreFoundAllTheSame() throws InterruptedException {
    String write = "syz_t_write(0x0, 0x0)\n";
    Minimized result =
        minimize(
            NOISE + write + NOISE + OPEN + USE,
            -1,
            Mode.CALLS,
            text -> text.contains(write) && text.contains(USE));
    assertThat(result.program()).isEqualTo(Fixtures.parse(write + OPEN + USE));
    assertThat(asked).hasSizeLessThan(23);
  }

  @Test
  void onlyNeededPropertiesRemain() throws InterruptedException {
    Minimized result =
        minimize(
            "syz_t_nothing() (fail_nth: 3, async)",
            0,
            Mode.CALLS,
            text -> text.contains("fail_nth"));
    assertThat(result.program().call(0).properties()).isEqualTo(new CallProperties(3, false, 0));
  }

  @Test
  void onlyNeededFlagsAndNumbersRemain() throws InterruptedException {
    Minimized result =
        minimize(
            OPEN + "syz_t_use(r0, 0xd, 0x77)",
            1,
            Mode.ARGUMENTS,
            text -> text.matches("(?s).*r0, 0x[45cd],.*"));
    assertThat(result.program()).isEqualTo(Fixtures.parse(OPEN + "syz_t_use(r0, 0x4, 0x0)"));
  }

  @Test
  void aShortenedBufferTakesItsLengthAlong() throws InterruptedException {
    Minimized result =
        minimize(
            "syz_t_write(&(0x7f0000000000)='abcdefgh', 0x8)",
            0,
            Mode.ARGUMENTS,
            text -> text.contains("ab"));
    assertThat(result.program())
        .isEqualTo(Fixtures.parse("syz_t_write(&(0x7f0000000000)='ab', 0x2)"));
  }

  private Minimized minimize(String text, int keep, Mode mode, Predicate<String> holds)
      throws InterruptedException {
    Oracle oracle =
        (program, call) -> {
          asked.add(program);
          return holds.test(ProgramText.format(program));
        };
    return Minimizer.minimize(Fixtures.parse(text), keep, mode, oracle);
  }
}
