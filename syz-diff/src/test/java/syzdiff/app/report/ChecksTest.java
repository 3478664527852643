package syzdiff.app.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import syzdiff.app.evidence.BugKind;
import syzdiff.app.evidence.Check;
import syzdiff.app.evidence.Checks;
import syzdiff.app.evidence.RunEvidence;
import syzdiff.app.result.ResultFiles;

class ChecksTest {
  private final Checks checks = Checks.NONE.with(Check.RETURN_VALUES, 0).with(Check.CRASHES, 5);

  @Test
  void aCheckThatSawNoProgramLeavesItsBugsUnseen() {
    assertThat(checks.unseen()).contains(BugKind.WRONG_RETURN_VALUE).doesNotContain(BugKind.CRASH);
    assertThat(Phrases.checks(checks))
        .hasSize(2)
        .startsWith("Checked, in programs that ran the changed code: crashes (5).")
        .last()
        .asString()
        .startsWith("This run could not see: wrong return values; wrong data;");
    assertThat(ResultFiles.json(checks)).contains("\"crashes\"", "\"unseen\"", "\"narrow-race\"");
  }

  @Test
  void theProgramsOfShardsAddUpButNotThoseOfALostOne() {
    RunEvidence shard = RunEvidence.NONE.withChecks(checks);
    assertThat(shard.plus(shard).plus(shard.doubts()).checks().ran())
        .containsExactly(new Checks.Count(Check.CRASHES, 10));
  }
}
