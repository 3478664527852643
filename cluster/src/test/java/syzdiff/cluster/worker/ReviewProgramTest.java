package syzdiff.cluster.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.error.UserException;

class ReviewProgramTest {
  @TempDir Path folder;

  /** Stands for a worker: starts the review that its argument names, and stays. */
  static final class Parent {
    public static void main(String[] args) throws Exception {
      Path script = Path.of(args[0]);
      Path workdir = Files.createDirectory(script.resolveSibling("out"));
      new ReviewProgram(script, workdir, List.of())
          .start(List.of("-workdir", workdir.toString()), script.resolveSibling("log"))
          .waitFor();
    }

    private Parent() {}
  }

  @Test
  void aReviewDiesWithAWorkerThatIsKilled() throws Exception {
    FakeSyzDiff fake = new FakeSyzDiff(folder);
    fake.will(null, "hang");
    Process worker =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Parent.class.getName(),
                fake.script().toString())
            .start();
    try {
      long review = fake.awaitStart(1);
      assertThat(FakeSyzDiff.isGone(review)).isFalse();
      worker.destroyForcibly();
      FakeSyzDiff.await("the review is gone", () -> FakeSyzDiff.isGone(review));
    } finally {
      worker.destroyForcibly();
    }
  }

  @ParameterizedTest
  @CsvSource({"-kconfg, has no option -kconfg", "--patchwork=https://x, cannot pass -patchwork"})
  void refusesOptionsThatWouldSpoilEveryReview(String option, String message) throws Exception {
    Path script = new FakeSyzDiff(folder).script();
    new ReviewProgram(script, folder, List.of("-kconfig", "my-config", "--kmemleak")).check();
    assertThatThrownBy(new ReviewProgram(script, folder, List.of(option))::check)
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message);
  }
}
