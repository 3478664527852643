package syzdiff.cluster.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.cluster.cli.Main;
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

  @Test
  void aWorkerThatRequiresTheSandboxDoesNotStartWhereBubblewrapFails() throws Exception {
    Path bwrap = Files.createDirectory(folder.resolve("bin")).resolve("bwrap");
    Files.writeString(bwrap, "#!/bin/sh\necho 'setting up uid map: Permission denied'\nexit 1\n");
    Files.setPosixFilePermissions(bwrap, PosixFilePermissions.fromString("rwx------"));
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "worker",
                "-require-sandbox",
                "-src",
                folder.toString())
            .redirectErrorStream(true);
    builder.environment().put("PATH", bwrap.getParent() + ":" + System.getenv("PATH"));
    Process worker = builder.start();
    assertThat(worker.getInputStream()).asString(UTF_8).contains("must be sandboxed", "uid map");
    assertThat(worker.waitFor()).isEqualTo(2);
  }

  @Test
  void theRequirementReachesEachReview() throws Exception {
    Path script = folder.resolve("review");
    Files.writeString(script, "#!/bin/sh\necho \"required: $SYZ_DIFF_REQUIRE_SANDBOX\"\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    Path log = folder.resolve("log");
    new ReviewProgram(script, folder, List.of(), true).start(List.of(), log).waitFor();
    assertThat(log).hasContent("required: 1");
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
