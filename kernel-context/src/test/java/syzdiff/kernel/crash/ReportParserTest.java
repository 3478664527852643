package syzdiff.kernel.crash;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static syzdiff.kernel.crash.Logs.PARSER;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import syzdiff.prog.error.UserException;

class ReportParserTest {
  private static final String TIMESTAMP = "\\[ *\\d+\\.\\d{6}\\]";
  private static final String CALLER = "\\[ *[TC]\\d+\\]";

  private static String title(String console) {
    return PARSER.parse(console).map(Report::title).orElse("");
  }

  @ParameterizedTest
  @MethodSource("syzdiff.kernel.crash.Logs#all")
  void titlesDoNotDependOnThePrefix(Logs.Titled log) {
    String console = Logs.read(log.file());
    String bare = console.replaceAll("(<\\d>)?" + TIMESTAMP + CALLER + " ", "");
    assertThat(
            List.of(
                title(console),
                title(console.replaceAll(TIMESTAMP, "")),
                title(console.replaceAll(CALLER, "")),
                title(console.replaceAll("(?m)^\\[", "<4>[")),
                title(bare)))
        .containsOnly(log.title());
    assertThat(PARSER.parse(console).filter(Report::corrupted)).isEmpty();
  }

  @Test
  void eachDetectorHasItsKind() {
    for (String line : Logs.read("composed/titles.tsv").lines().toList()) {
      String[] fields = line.split("\t");
      assertThat(Logs.report("composed/" + fields[0]).kind()).hasToString(fields[2]);
    }
  }

  @Test
  void aReportHoldsItsOwnLinesAndFrames() {
    Report report = Logs.report("read-after-free.log");
    assertThat(report.altTitles()).containsExactly("bad-access in lkdtm_READ_AFTER_FREE");
    assertThat(report.frames())
        .startsWith(Frame.of("lkdtm_READ_AFTER_FREE", 0xc9), Frame.of("lkdtm_do_action", 0x30));
    assertThat(report.text())
        .startsWith("=====")
        .contains("Freed by task 37:")
        .doesNotContain("Kernel panic", "T37]", "\r");
  }

  @Test
  void otherSpellingsOfASystemCallAreAlternatives() {
    assertThat(Logs.report("composed/protection.log").altTitles())
        .contains(
            "general protection fault in __do_sys_fanotify_mark", "bad-access in fanotify_mark");
  }

  @ParameterizedTest
  @CsvSource({
    "read-after-free.log, =====",
    "bug.log, end trace",
    "warning.log, Kernel Offset",
    "hung-task.log, </TASK>",
    "composed/lock-order.log, </TASK>"
  })
  void aMonitorThatStopsAtTheEndLosesNothing(String name, String lastLine) {
    List<String> lines = Logs.read(name).lines().toList();
    String first = lines.stream().filter(PARSER::startsReport).findFirst().orElseThrow();
    int end = lines.indexOf(first);
    while (!PARSER.endsReport(first, lines.get(end))) {
      end++;
    }
    assertThat(lines.get(end)).contains(lastLine);
    assertThat(PARSER.parse(String.join("\n", lines.subList(0, end + 1))).orElseThrow().frames())
        .isEqualTo(Logs.report(name).frames());
  }

  @Test
  void anotherCpusReportIsLeftOut() {
    List<String> ours = Logs.read("composed/ubsan.log").lines().toList();
    List<String> theirs =
        Logs.read("composed/lock-magic.log").replace("T37", " C1").lines().toList();
    List<String> mixed = new ArrayList<>();
    for (int i = 0; i < ours.size(); i++) {
      mixed.addAll(List.of(ours.get(i), theirs.get(Math.min(i, theirs.size() - 1))));
    }
    String console = String.join("\n", mixed);
    assertThat(PARSER.parse(console)).contains(Logs.report("composed/ubsan.log"));
    assertThat(PARSER.parse(console.replaceAll(CALLER, "")).orElseThrow().corrupted()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "read-after-free.log, KASAN: slab-use-after-free Read in lkdtm_READ_AFTER_FREE",
    "composed/ubsan.log, UBSAN: array-index-out-of-bounds in corrupted"
  })
  void aCutReportIsCorrupted(String name, String title) {
    String console = Logs.read(name);
    Report report = PARSER.parse(console.substring(0, console.indexOf("Call Trace"))).orElseThrow();
    assertThat(report.title()).isEqualTo(title);
    assertThat(report.corrupted()).isTrue();
  }

  @Test
  void aPanicThatLostItsCauseIsCorrupted() {
    String console = Logs.read("warning.log");
    Report report = PARSER.parse(console.replaceAll(".*WARNING: CPU.*", "")).orElseThrow();
    assertThat(report.title()).isEqualTo("kernel panic: kernel: panic_on_warn set");
    assertThat(report.corrupted()).isTrue();
  }

  @Test
  void numbersAndAddressesStayOutOfTitles() {
    assertThat(title("Kernel panic - not syncing: inode 17 at ffff888000b70810, fs/a.c:12 \033[2J"))
        .isEqualTo("kernel panic: inode NUM at ADDR, fs/a.c:LINE ?[2J");
  }

  @Test
  void theNoticeAboutTheMandOptionIsNoCrash() {
    String notice =
        """
        [    9.000000][   T37] =======================================================
        [    9.000000][   T37] WARNING: The mand mount option has been deprecated and
        [    9.000000][   T37]          and is ignored by this kernel. Remove the mand
        [    9.000000][   T37]          option from the mount to silence this warning.
        [    9.000000][   T37] =======================================================
        """;
    assertThat(notice.lines()).noneMatch(PARSER::startsReport);
    assertThat(title(Logs.read("nothing.log") + notice)).isEmpty();
  }

  @Test
  void aProgramCannotImitateAReport() {
    String boot = Logs.read("nothing.log");
    String oops = Logs.read("composed/ubsan.log");
    assertThat(title(boot + oops)).isNotEmpty();
    assertThat(title(boot + oops.replaceAll(TIMESTAMP + CALLER + " ", ""))).isEmpty();
    assertThat(title(boot + oops.lines().map(l -> "<12>" + l).collect(joining("\n")))).isEmpty();
    assertThat(title(boot + "[    9.000000][   T37] BUG: KASAN: use-after-free in f\n")).isEmpty();
    assertThat(title(boot + "[    9.000000][   T37] tmpfs: Unknown parameter 'BUG: x'")).isEmpty();
    assertThat(
            title(
                boot
                    + "[    9.000000][   T37] kernel BUG at fs/pipe.c:1!\n"
                    + "[   19.000000][   T37] reboot: Restarting system\n"))
        .isEmpty();
  }

  /** A real guest wrote the same oops to /dev/kmsg, as an emergency, and to its console. */
  @Test
  void aGuestsImitationIsNoCrash() {
    assertThat(Logs.read("imitation.log")).contains("BUG: KASAN");
    assertThat(title(Logs.read("imitation.log"))).isEmpty();
  }

  @Test
  void aProgramsUnfinishedLineHidesNoReport() {
    String console = Logs.read("composed/divide.log");
    assertThat(title("some text" + console)).isEqualTo("divide error in table_average");
  }

  @Test
  void anIgnoredReportGivesWayToTheNext() {
    ReportParser parser =
        new ReportParser(new CrashFilters(List.of(), List.of("kernel BUG at lib/"), List.of()));
    String console = Logs.read("composed/list-bug.log") + Logs.read("composed/ubsan.log");
    assertThat(parser.parse(console).orElseThrow().kind()).isEqualTo(CrashKind.UBSAN);
    assertThat(parser.startsReport("kernel BUG at lib/list_debug.c:56!")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"direct entry BUG,,true", "absent,,false", ",lkdtm_B,false", ",^KASAN,true"})
  void suppressionsAndInterestsDropCrashes(String suppression, String interest, boolean dropped) {
    CrashFilters filters =
        new CrashFilters(
            suppression == null ? List.of() : List.of(suppression),
            List.of(),
            interest == null ? List.of() : List.of(interest));
    assertThat(new ReportParser(filters).isSuppressed(Logs.report("bug.log"), Logs.read("bug.log")))
        .isEqualTo(dropped);
  }

  @Test
  void aBadExpressionNamesItsKey() {
    assertThatThrownBy(() -> new CrashFilters(List.of(), List.of("("), List.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("ignores: \"(\"");
  }

  @Test
  void aReportTakesOnlyAFewFurtherOopsLines() {
    String log = "Oops: 0000 [#1]\n".repeat(50);
    assertThat(Logs.PARSER.parse(log).orElseThrow().text()).hasLineCount(9);
  }

  @Test
  void aLogOfTooManyLinesIsRefused() {
    assertThatThrownBy(() -> Logs.PARSER.parse("\n".repeat(ReportParser.MAX_CONSOLE_LINES + 1)))
        .hasMessageContaining("over 2000000 lines");
  }
}
