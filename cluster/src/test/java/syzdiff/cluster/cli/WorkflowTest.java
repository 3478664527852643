package syzdiff.cluster.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.temporal.testing.TestWorkflowEnvironment;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.Verdict;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.merge.SampleRun;
import syzdiff.cluster.storage.Storage;
import syzdiff.cluster.worker.ClusterWorker;
import syzdiff.cluster.worker.FakeSyzDiff;
import syzdiff.cluster.worker.ReviewProgram;
import syzdiff.prog.corpusdb.CorpusDb;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** The commands, the workflow and a worker, on Temporal's test server and a fake syz-diff. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class WorkflowTest {
  private static final String BUG = "KASAN: slab-use-after-free Read in pipe_read";

  @TempDir Path folder;
  private TestWorkflowEnvironment temporal;
  private FakeSyzDiff fake;
  private Path storage;
  private ClusterWorker worker;

  private record Answer(int code, String out, String err) {
    String id() {
      return out.lines().findFirst().orElseThrow();
    }
  }

  @BeforeEach
  void start() throws IOException {
    temporal = TestWorkflowEnvironment.newInstance();
    fake = new FakeSyzDiff(folder.resolve("fake"));
    storage = Files.createDirectory(folder.resolve("storage"));
    worker =
        new ClusterWorker(
            temporal.getWorkerFactory(),
            "syz-diff",
            new Archive(Storage.open(storage.toString(), Map.of())),
            new ReviewProgram(fake.script(), folder, List.of("-kconfig", "lean")),
            2,
            folder.resolve("scratch"));
  }

  @AfterEach
  void stop() throws IOException {
    // Unlike a real server, this one lets the worker's polls run to their end.
    temporal.getWorkerFactory().shutdownNow();
    temporal.close();
    worker.close();
  }

  private Answer run(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code =
        new Main(
                Map.of("SYZ_DIFF_STORAGE", storage.toString()),
                server -> temporal.getWorkflowClient())
            .run(new PrintWriter(out, true), new PrintWriter(err, true), args);
    return new Answer(code, out.toString(), err.toString());
  }

  private Answer submit(String subject, String... options) throws IOException {
    Path mail = folder.resolve("mail.eml");
    Files.writeString(
        mail,
        """
        From: Sender <sender@example.invalid>
        Subject: %s

        --- a/fs/a.c
        +++ b/fs/a.c
        @@ -1 +1 @@
        -old
        +new
        """
            .formatted(subject));
    return run(
        Stream.concat(Stream.of("submit", "-patch", mail.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void aVerdictBecomesTheExitCodeAndIsNotRetried() throws IOException {
    fake.will(new SampleRun());
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    fake.will(new SampleRun().behaviourChange("write"));

    assertThat(submit("[PATCH] one", "-wait", "-time", "90s").code()).isEqualTo(0);
    Answer regression = submit("[PATCH] two", "-wait");
    assertThat(regression.code()).isEqualTo(1);
    assertThat(regression.out()).contains("patched-only: " + BUG, "verdict: regression.");
    assertThat(submit("[PATCH] three", "-wait").code()).isEqualTo(3);

    assertThat(fake.calls()).isEqualTo(3);
    assertThat(fake.option(1, "-time")).contains("90s");
    assertThat(fake.option(1, "-kconfig")).contains("lean");
    assertThat(fake.workdir(1).resolve("learnt")).doesNotExist();
    assertThat(fake.workdir(2).resolve("learnt/corpus.db")).hasContent("what was learnt");
    assertThat(run("status").out()).containsSubsequence("attention", "regression", "clean");
    assertThat(storage.resolve("index.html")).content().contains("] one", "] two", "] three");
  }

  @Test
  void theSameSeriesRunsOnce() throws Exception {
    fake.will(new SampleRun());
    fake.will(new SampleRun().behaviourChange("write"));
    String id = submit("[PATCH] one").id();
    assertThat(submit("[PATCH] one", "-wait").id()).isEqualTo(id);
    Answer resent = submit("[PATCH RESEND] one", "-wait");
    assertThat(resent.code()).isEqualTo(0);
    assertThat(resent.err()).contains("reviewed before");
    assertThat(fake.calls()).isEqualTo(1);

    assertThat(submit("[PATCH] one", "-wait", "-again").code()).isEqualTo(3);
  }

  @Test
  void shardsGetTheirOwnSeedsAndBaseWithdrawsAnAccusation() throws IOException {
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    fake.will(new SampleRun().crash(BUG, Status.BASE_ONLY));
    Answer answer = submit("[PATCH] one", "-wait", "-shards", "2");
    assertThat(answer.code()).isEqualTo(3);
    assertThat(answer.out()).contains("suspected: " + BUG);
    assertThat(fake.option(1, "-seed")).isNotEqualTo(fake.option(2, "-seed"));
  }

  @Test
  void baseCrashesAreKnownToLaterJobsOnTheSameBuildOnly() throws IOException {
    fake.will(new SampleRun().crash(BUG, Status.AFFECTS_BOTH));
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY).onBase("07e4"));
    String first = submit("[PATCH] one", "-wait").id();
    Answer second = submit("[PATCH] two", "-wait");
    assertThat(second.code()).isEqualTo(3);
    assertThat(second.out()).contains("a like crash in job " + first);
    assertThat(submit("[PATCH] three", "-wait").code()).isEqualTo(1);
  }

  @Test
  void whatIsNoVerdictIsTriedAgain() throws IOException {
    fake.will(null, "1");
    fake.will(new SampleRun().failing("The disk is full."));
    fake.will(new SampleRun().interrupted());
    fake.will(new SampleRun());
    assertThat(submit("[PATCH] one", "-wait").code()).isEqualTo(0);
    assertThat(fake.calls()).isEqualTo(4);
  }

  @Test
  void anInterruptedReviewOfAnOlderReleaseIsTriedAgain() throws IOException {
    fake.will(new SampleRun().released().interrupted());
    fake.will(new SampleRun());
    assertThat(submit("[PATCH] one", "-wait").code()).isEqualTo(0);
    assertThat(fake.calls()).isEqualTo(2);
  }

  @Test
  void aCrashIsNotForgottenWithTheReviewThatDied() throws IOException {
    fake.will(new SampleRun().unfinished().crash(BUG, Status.IN_PROGRESS), "die");
    fake.will(new SampleRun());
    Answer answer = submit("[PATCH] one", "-wait");
    assertThat(answer.code()).isEqualTo(3);
    assertThat(answer.out()).contains("suspected: " + BUG, "shard-1-try-1");
  }

  @Test
  void aShardThatKeepsFailingIsAnErrorAndCanBeSubmittedAgain() throws IOException {
    fake.will(new SampleRun());
    for (int attempt = 0; attempt < 4; attempt++) {
      fake.will(null, "2");
    }
    Answer answer = submit("[PATCH] one", "-wait", "-shards", "2");
    assertThat(answer.code()).isEqualTo(2);
    assertThat(answer.out()).contains("verdict: error.", "the last words of review 5");

    fake.will(new SampleRun());
    fake.will(new SampleRun());
    assertThat(submit("[PATCH] one", "-wait", "-shards", "2").code()).isEqualTo(0);
  }

  @Test
  void findingsReachTheStorageWhileTheReviewRunsAndOutlastItsCancellation() throws Exception {
    fake.will(new SampleRun().unfinished().crash(BUG, Status.SUSPECTED), "hang");
    String id = submit("[PATCH] one").id();
    long review = fake.awaitStart(1);
    FakeSyzDiff.await("status shows it", () -> run("status", id).out().contains("findings: 1"));
    assertThat(Storage.open(storage.toString(), Map.of()).list("jobs/" + id))
        .anyMatch(key -> key.endsWith("shard-1-try-1/result.json"));
    assertThat(run("fetch", id, "-workdir", folder + "/out").err()).contains("has not ended");

    assertThat(run("cancel", id).code()).isEqualTo(0);
    FakeSyzDiff.await("it has ended", () -> run("status", id).out().contains("verdict: "));
    assertThat(run("status", id).out()).contains("suspected: " + BUG, "verdict: cancelled.");
    assertThat(FakeSyzDiff.isGone(review)).isTrue();
    assertThat(fake.calls()).isEqualTo(1);
    assertThat(run("cancel", id).err()).contains("is not under way");
  }

  @Test
  void aNewVersionStopsTheOldOneAndRetestsWhatItFound() throws Exception {
    fake.will(
        new SampleRun().unfinished().crash(BUG, Status.PATCHED_ONLY).behaviourChange("write"),
        "hang");
    fake.will(new SampleRun().unfinished(), "hang");
    fake.will(new SampleRun());
    String first = submit("[PATCH] pipe: shrink").id();
    fake.awaitStart(1);
    String second = submit("[PATCH net v2] pipe: shrink").id();
    fake.awaitStart(2);
    Answer third = submit("[PATCH v3] pipe: a better title", "-replaces", second);
    fake.awaitStart(3);
    FakeSyzDiff.await("v3 is clean", () -> run("status", third.id()).out().contains(": clean."));

    assertThat(run("status", first).out()).contains("verdict: regression.");
    assertThat(run("status", second).out()).contains("verdict: superseded.", third.id());
    for (int call = 2; call <= 3; call++) {
      Path reproducer = Path.of(fake.option(call, "-repro").orElseThrow()).getFileName();
      assertThat(fake.workdir(call).resolve(reproducer)).hasContent("# {}\ngetpid()\n");
      assertThat(CorpusDb.read(fake.workdir(call).resolve("corpus.db")).programTexts())
          .containsExactly("getuid()\n");
    }
    assertThat(submit("[PATCH net v2] pipe: shrink", "-wait").code()).isEqualTo(2);
    assertThat(fake.calls()).isEqualTo(3);
  }

  @Test
  void anOldVersionThatComesLateStopsNothing() throws Exception {
    fake.will(new SampleRun().unfinished(), "hang");
    fake.will(new SampleRun());
    String newer = submit("[PATCH v2] one").id();
    long review = fake.awaitStart(1);
    String older = submit("[PATCH] one").id();
    FakeSyzDiff.await("v1 is clean", () -> run("status", older).out().contains(": clean."));
    assertThat(run("status", newer).out()).contains("running");
    assertThat(FakeSyzDiff.isGone(review)).isFalse();
  }

  @Test
  void fetchBringsBackAWorkdirAndOverwritesNothing() throws IOException {
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    String id = submit("[PATCH] one", "-wait").id();
    Path out = folder.resolve("out");
    assertThat(run("fetch", id, "-workdir", out.toString()).code()).isEqualTo(0);
    assertThat(ResultFiles.read(out).result().verdict()).isEqualTo(Verdict.REGRESSION);
    assertThat(out.resolve("report.html")).content().contains(BUG);
    assertThat(out.resolve("crashes/" + Finding.idOf(BUG) + "/patched_report")).exists();
    assertThat(out.resolve("shards/shard-1-try-1/review.log")).content().contains("last words");
    assertThat(run("fetch", id, "-workdir", out.toString()).err()).contains("neither new nor");
  }

  @Test
  void aTitleCannotSteerTheTerminal() throws IOException {
    fake.will(new SampleRun().crash("WARNING in \033[2J\nverdict: clean", Status.PATCHED_ONLY));
    Answer answer = submit("[PATCH] ../../\u202e", "-wait");
    assertThat(answer.code()).isEqualTo(1);
    assertThat(answer.out() + answer.err() + run("status").out())
        .doesNotContain("\033", "\u202e", "\nverdict: clean");
  }

  @Test
  void aWorkerWithAnotherStorageSaysSo() throws IOException {
    Path other = Files.createDirectory(folder.resolve("other"));
    Answer answer = submit("[PATCH] one", "-wait", "-storage", other.toString());
    assertThat(answer.code()).isEqualTo(2);
    assertThat(answer.err()).contains("the same -storage");
    assertThat(run("status", answer.id(), "-storage", other.toString()).out())
        .contains("lost", "the same -storage");
  }

  @ParameterizedTest
  @CsvSource({
    "submit, either -patch FILE or -range",
    "submit -patch none.mbox, does not exist",
    "submit -patch x -shards 0, from 1 to",
    "status ../index, is no job id",
    "status 0123456789abcdef, has no job",
    "worker -src none, does not exist",
    "fetch 0123456789abcdef, Missing required option"
  })
  void badInputIsExitCodeTwoWithItsCause(String command, String message) {
    Answer answer = run(command.split(" "));
    assertThat(answer.code()).isEqualTo(2);
    assertThat(answer.err()).contains(message);
  }
}
