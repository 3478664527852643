package syzdiff.kernel.build;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CompileProgressTest {
  private Duration elapsed = Duration.ZERO;

  @Test
  void aFullBuildTellsTheTimeLeftOnceItHasARate() {
    CompileProgress progress = new CompileProgress(1000, 1000, Optional.empty(), () -> elapsed);
    assertThat(progress.now().describe()).isEqualTo("compiling: 0 of about 1000 objects");

    compile(progress, 100);

    assertThat(progress.now().describe()).endsWith("100 of about 1000 objects, 16 min left");
  }

  @Test
  void aSmallBuildGoesByTheLastOneUntilItTurnsOutLarge() {
    CompileProgress progress =
        new CompileProgress(13, 1000, Optional.of(Duration.ofSeconds(25)), () -> elapsed);
    compile(progress, 8);
    assertThat(progress.now().describe()).endsWith("8 of about 13 objects, 20 s left");

    compile(progress, 92);
    assertThat(progress.now().describe()).endsWith("100 of about 1000 objects, 16 min left");
  }

  private void compile(CompileProgress progress, int objects) {
    for (int i = 0; i < objects; i++) {
      progress.objectDone();
      elapsed = elapsed.plusSeconds(1);
    }
  }
}
