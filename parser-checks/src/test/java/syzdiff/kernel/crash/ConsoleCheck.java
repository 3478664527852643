package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.kernel.console.ConsoleMonitor;
import syzdiff.prog.error.UserException;

/** Console output, both as it streams past the monitor and as a whole log. */
public final class ConsoleCheck implements Check<ConsoleCheck.Seen> {
  private static final ReportParser PARSER = new ReportParser(CrashFilters.NONE);

  /** The end of a log holds its report, and a fuzzer wastes its time on the boot before that. */
  private static final int SEED_BYTES = 4 << 10;

  /** The first crash, and what the monitor kept. */
  public record Seen(Optional<Report> report, String kept) {}

  @Override
  public List<byte[]> seeds() {
    return Inputs.readAll(".log")
        .map(log -> Inputs.bytes(log.substring(Math.max(0, log.length() - SEED_BYTES))))
        .toList();
  }

  @Override
  public Seen parse(byte[] input) {
    Optional<Report> report = PARSER.parse(Inputs.text(input));
    ByteArrayInputStream console = new ByteArrayInputStream(input);
    ConsoleMonitor monitor = new ConsoleMonitor(console, PARSER, line -> {});
    while (console.available() > 0) {
      monitor.poll();
    }
    return new Seen(report, monitor.text());
  }

  @Override
  public void verify(Seen seen) {
    assertThat(seen.kept()).hasSizeLessThan(1 << 20);
    seen.report()
        .ifPresent(report -> {
          assertThat(report.title()).matches("[ -~]{1,120}").doesNotContain(Header.FUNCTION);
          assertThat(report.text()).matches("[ -~\t\n]++");
          assertThat(
                  report.corrupted()
                      || report.title().endsWith(Titles.NO_FUNCTION)
                      || BugMatcher.same(report, report, Map.of()))
              .isTrue();
        });
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageContaining("lines");
  }

  @Override
  public List<Shape> shapes() {
    String boot = Inputs.read("console/nothing.log");
    String report = Inputs.read("console/unix-getname.log");
    return List.of(
        Shape.of("2,000 lines, then a report", 10, n -> boot.repeat(n) + report),
        Shape.of("one long line", 200_000, "<1>[ "::repeat),
        Shape.of("many empty lines", 20_000, "\n"::repeat),
        Shape.of(
            "false headers from many tasks",
            4_000,
            n -> "<4>\n" + numbered(n, i -> "[1.000000][T" + i + "] BUG: KASAN: x\n")),
        Shape.of(
            "false headers that continue each other",
            200,
            n -> numbered(n, i -> "[" + i + "0.000000] Oops: 0000 [#1]\n") + "[99999.000000] x\n"),
        Shape.refused("60 million lines", 60_000_000, "\n"::repeat));
  }
}
