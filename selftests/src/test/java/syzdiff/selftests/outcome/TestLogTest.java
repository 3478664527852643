package syzdiff.selftests.outcome;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.selftests.outcome.TestResult.Outcome.FAILED;
import static syzdiff.selftests.outcome.TestResult.Outcome.PASSED;
import static syzdiff.selftests.outcome.TestResult.Outcome.SKIPPED;
import static syzdiff.selftests.outcome.TestResult.Outcome.SLOW;
import static syzdiff.selftests.outcome.TestResult.Outcome.UNFINISHED;
import static syzdiff.selftests.outcome.TestResult.WHOLE;

import org.junit.jupiter.api.Test;

class TestLogTest {
  @Test
  void aSuiteHasItsCasesButNotTheirParameters() {
    var runs =
        TestLog.read(
            """
            [    1.100000][    T1]     # Subtest: lamp\r
            [    1.200000][    T1]     ok 1 turns_on\r
            [    1.200000][    T1]         # Subtest: dims\r
            [    1.200000][    T1]         not ok 1 by half\r
            [    1.300000][    T1]     not ok 2 dims\r
            [    1.300000]     ok 3 - blinks # SKIP no timer\r
            [    1.400000][    T1] not ok 1 lamp\r
            [    1.500000][    T1]     # Subtest: plug\r
            [    1.600000][   T20] Kernel panic - not syncing\r
            """,
            100);

    assertThat(runs.get("lamp").getFirst().cases())
        .containsExactly(
            entry("turns_on", PASSED),
            entry("dims", FAILED),
            entry("blinks", SKIPPED),
            entry(WHOLE, FAILED));
    assertThat(runs.get("plug").getFirst().whole()).isEqualTo(UNFINISHED);
    assertThat(runs.get("plug").getFirst().output()).contains("Kernel panic");
  }

  @Test
  void aSelftestEndsByItsExitCodeAndItsTime() {
    var runs =
        TestLog.read(
            """
            syz-diff has booted
            syz-diff starts a.c
            syz-diff| not ok 1 global.reads
            syz-diff| syz-diff ends with 0 after 1 ms
            syz-diff ends with 1 after 5 ms
            syz-diff starts a.c
            syz-diff ends with 4 after 5 ms
            syz-diff starts a.c
            syz-diff ends with 0 after 101 ms
            syz-diff starts a.c
            syz-diff ends it
            """,
            100);

    assertThat(runs.get("root/a.c"))
        .extracting(TestResult::whole)
        .containsExactly(FAILED, SKIPPED, SLOW, UNFINISHED);
    assertThat(runs.get("root/a.c").getFirst().failed()).containsExactly("global.reads", WHOLE);
  }
}
