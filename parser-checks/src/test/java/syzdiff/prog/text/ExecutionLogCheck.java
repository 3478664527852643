package syzdiff.prog.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Validation;

/** Crash logs: programs with their opening lines, and console output. */
public final class ExecutionLogCheck implements Check<List<ExecutionLog.Entry>> {
  private static final String OPENING = "1m2.5s ago: executing program 1 (id=4):\n";

  @Override
  public List<byte[]> seeds() {
    String old = "12:00:01 executing program 3 (fault-call:1 fault-nth:4):\n";
    return Stream.of(
            OPENING + Inputs.read("parsers/sample.syz") + old + "syz_make()\nsyz_make()\n",
            old + Inputs.read("ten-calls.syz") + Inputs.read("console/composed/divide.log"))
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public List<ExecutionLog.Entry> parse(byte[] input) {
    return ExecutionLog.parse(ProgramCheck.TARGET, new String(input, UTF_8));
  }

  @Override
  public void verify(List<ExecutionLog.Entry> entries) {
    entries.forEach(entry -> Validation.check(entry.program()));
    assertThat(ExecutionLog.parse(ProgramCheck.TARGET, ExecutionLog.format(entries)))
        .extracting(ExecutionLog.Entry::program)
        .isEqualTo(entries.stream().map(ExecutionLog.Entry::program).toList());
  }

  /** A line that is no call is skipped, so only a limit is a reason. */
  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageFindingMatch("expands to more than|has at most");
  }

  @Override
  public List<Shape> shapes() {
    return List.of(
        Shape.of("500 programs", 500, (OPENING + Inputs.read("ten-calls.syz"))::repeat),
        Shape.of("lines that only start like calls", 20_000, "syz_make(\n"::repeat),
        Shape.of(
            "tiny programs at the top of memory",
            1_000,
            (OPENING + "syz_send(&(0x7f0000fff000))\n")::repeat),
        Shape.of("one long opening line", 100_000, n -> "1s".repeat(n) + OPENING + "syz_make()"),
        Shape.refused(
            "buffers of zeros", 1_000, (OPENING + "syz_send(&AUTO=''/16000000)\n")::repeat));
  }
}
