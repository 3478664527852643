package syzdiff.app.campaign;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.patchfocus.series.PatchReader;

class RaceSetupTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          spin_unlock_irq(&a->lock);  | true
          kfree_rcu(a, rcu);          | true
          sock_hold(sk);              | true
          fdput(f);                   | true
          a->block_size = blocks(a);  | false
          /* no lock is needed */     | false
          """)
  void aChangedLineTouchesLockingIfItCallsSuchAFunction(String line, boolean expected) {
    String diff = "--- a/a.c\n+++ b/a.c\n@@ -1,2 +1 @@\n mutex_lock(m);\n-" + line + "\n";

    assertThat(RaceSetup.touchesLocking(PatchReader.parse("p", diff.getBytes(UTF_8)).changes()))
        .isEqualTo(expected);
  }
}
