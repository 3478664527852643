package syzdiff.prog.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static syzdiff.prog.text.Samples.PROGRAM;
import static syzdiff.prog.text.Samples.TARGET;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Program;
import syzdiff.prog.text.ExecutionLog.Entry;

class ExecutionLogTest {
  private static final List<Entry> ENTRIES =
      List.of(
          new Entry(Duration.ofMillis(61_500), 2, 17, program(PROGRAM)),
          new Entry(Duration.ZERO, 0, 18, program("syz_make()")));

  private static Program program(String text) {
    return ProgramText.parse(TARGET, text, Strictness.STRICT);
  }

  @Test
  void aLogSurvivesItsTextWithConsoleOutputAppended() {
    String log = ExecutionLog.format(ENTRIES);
    assertThat(log)
        .startsWith("last executing test programs:\n\n61.500s ago: executing program 2 (id=17):\n");
    assertThat(ExecutionLog.parse(TARGET, log + "[ 1.0] BUG: in f (g.c:1)\n")).isEqualTo(ENTRIES);
  }

  @Test
  void linesThatAreNoCallsAreSkippedAndDefineNothing() {
    String log =
        """
        1m2.5s ago: executing program 1 (id=4):
        r0 = syz_make() [ 2.0] console noise
        r1 = syz_make()
        syz_take(r0, 0x1)
        syz_take(r1, 0x2)
        executing program 5:
        """;
    Program expected = program("r0 = syz_make()\nsyz_take(nil, 0x1)\nsyz_take(r0, 0x2)");
    assertThat(ExecutionLog.parse(TARGET, log))
        .containsExactly(new Entry(Duration.ofMillis(62_500), 1, 4, expected));
  }

  @Test
  void anOldLogsFaultMovesToItsCall() {
    String log = "12:00:01 executing program 3 (fault-call:1 fault-nth:4):\nsyz_make()\nsyz_make()";
    assertThat(ExecutionLog.parse(TARGET, log).getFirst().program())
        .isEqualTo(program("syz_make()\nsyz_make() (fail_nth: 5)"));
  }

  @Test
  void aPlainProgramIsALogOfOneEntry() {
    assertThat(ExecutionLog.parse(TARGET, PROGRAM))
        .extracting(Entry::program)
        .containsExactly(program(PROGRAM));
  }

  @Test
  void aLogThatExpandsWithoutBoundIsRefused() {
    String log =
        "executing program 0:\nsyz_send(&AUTO=\"\"/16000000)\nsyz_send(&AUTO=\"\"/16000000\n";
    assertThatThrownBy(() -> ExecutionLog.parse(TARGET, log.repeat(1000)))
        .hasMessageContaining("expands to more than");
  }

  @Test
  void tooManyProgramsOrCallsAreRefusedAndNotDropped() {
    assertThatThrownBy(() ->
            ExecutionLog.parse(
                TARGET, "executing program 0:\n".repeat(ExecutionLog.MAX_PROGRAMS + 1)))
        .hasMessageContaining("at most 100000 programs");
    assertThatThrownBy(
            () -> ExecutionLog.parse(TARGET, "syz_make()\n".repeat(ProgramReader.MAX_CALLS + 1)))
        .hasMessageContaining("at most 10000 calls");
  }
}
