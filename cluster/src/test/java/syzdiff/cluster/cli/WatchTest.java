package syzdiff.cluster.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.cluster.watch.SampleMails.cover;
import static syzdiff.cluster.watch.SampleMails.patch;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import io.temporal.testing.TestWorkflowEnvironment;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.merge.SampleRun;
import syzdiff.cluster.storage.Storage;
import syzdiff.cluster.tree.SampleRepository;
import syzdiff.cluster.watch.PatchworkStandIn;
import syzdiff.cluster.worker.ClusterWorker;
import syzdiff.cluster.worker.FakeSyzDiff;
import syzdiff.cluster.worker.ReviewProgram;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.repro.finding.Status;

/**
 * {@code watch} against a stand-in for Patchwork, Temporal's test server and a fake syz-diff. Every
 * round is a command of its own, so each is a restart.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class WatchTest {
  private static final String BUG = "KASAN: slab-use-after-free Read in pipe_read";

  @TempDir Path folder;
  private final Map<String, String> environment = new HashMap<>();
  private final StringWriter output = new StringWriter();
  private TestWorkflowEnvironment temporal;
  private FakeSyzDiff fake;
  private ClusterWorker worker;
  private PatchworkStandIn patchwork;

  @BeforeEach
  void start() throws IOException {
    temporal = TestWorkflowEnvironment.newInstance();
    fake = new FakeSyzDiff(folder.resolve("fake"));
    patchwork = new PatchworkStandIn();
    String storage = Files.createDirectory(folder.resolve("storage")).toString();
    environment.put("SYZ_DIFF_STORAGE", storage);
    environment.put("XDG_DATA_HOME", folder.toString());
    environment.put("PATCHWORK_TOKEN", PatchworkStandIn.TOKEN);
    worker =
        new ClusterWorker(
            temporal.getWorkerFactory(),
            "syz-diff",
            new Archive(Storage.open(storage, Map.of())),
            new ReviewProgram(fake.script(), folder, List.of()),
            1,
            folder.resolve("scratch"));
  }

  @AfterEach
  void stop() throws IOException {
    patchwork.close();
    temporal.getWorkerFactory().shutdownNow();
    temporal.close();
    worker.close();
  }

  private int run(String command) {
    output.getBuffer().setLength(0);
    PrintWriter writer = new PrintWriter(output, true);
    return new Main(environment, server -> temporal.getWorkflowClient())
        .run(
            writer,
            writer,
            Splitter.on(' ').omitEmptyStrings().splitToStream(command).toArray(String[]::new));
  }

  private int round(String options) {
    return run(
        "watch -once -backlog 1h -patchwork %s -project %s %s"
            .formatted(patchwork.url(), PatchworkStandIn.PROJECT, options));
  }

  private void finish(String options) throws Exception {
    Path open = folder.resolve("syz-diff/cluster/watch/open");
    FakeSyzDiff.await(
        "all series are done", () -> round(options) == 0 && MoreFiles.listFiles(open).isEmpty());
  }

  /** Sends a series with a cover letter, of which only the first patches arrive. */
  private int send(String name, int arrived, int total, String coverText) {
    int id = patchwork.series(total);
    patchwork.receive(id, 0, cover(name, total, coverText));
    for (int place = 1; place <= arrived; place++) {
      patchwork.receive(id, place, patch(name, place, total));
    }
    return id;
  }

  /** A sendmail that collects its mails in the file "sent", unless "status" says otherwise. */
  private String mailOptions(String mode) throws IOException {
    Path script = folder.resolve("sendmail");
    Files.writeString(
        script,
        """
        #!/bin/sh
        cd "$(dirname "$0")" || exit 1
        [ -f status ] && exit "$(cat status)"
        cat >>sent
        """);
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    return "-mail %s -from bot@example.invalid -sendmail %s".formatted(mode, script);
  }

  @Test
  void eachWholeSeriesGetsItsChecksExactlyOnceAcrossRestartsAndServerFaults() throws Exception {
    fake.will(new SampleRun());
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    fake.will(new SampleRun());
    String options = "-report-url https://reports.example.invalid/bot";
    send("clean", 2, 2, "");
    patchwork.acceptChecks(1);
    assertThat(round(options)).isZero();
    fake.awaitStart(1);
    send("buggy", 2, 2, "");
    int incomplete = send("incomplete", 2, 3, "");

    // The server goes down between two patches of a series, and the watcher ends there.
    FakeSyzDiff.await("posting fails", () -> round(options) == 2);
    assertThat(patchwork.states()).isEqualTo(Map.of(101, List.of("success")));

    patchwork.acceptChecks(Integer.MAX_VALUE);
    patchwork.loseAnAnswer();
    patchwork.failReads(429, 503);
    finish(options);
    finish(options);
    Map<Integer, List<String>> expected =
        Map.of(
            101, List.of("success"),
            102, List.of("success"),
            201, List.of("fail"),
            202, List.of("warning"));
    assertThat(patchwork.states()).isEqualTo(expected);
    assertThat(fake.calls()).isEqualTo(2);
    assertThat(patchwork.check(201).get("description").asText()).contains(BUG);
    String link = patchwork.check(201).get("target_url").asText();
    assertThat(folder.resolve(link.replace("https://reports.example.invalid/bot", "storage")))
        .content()
        .contains(BUG);
    assertThat(folder.resolve("syz-diff/cluster/watch/mail")).doesNotExist();

    patchwork.receive(incomplete, 3, patch("incomplete", 3, 3));
    finish(options);
    assertThat(patchwork.states()).containsAllEntriesOf(expected).hasSize(7);
    assertThat(patchwork.states().values()).allMatch(states -> states.size() == 1);
    assertThat(fake.calls()).isEqualTo(3);
  }

  @Test
  void aBuildFailureAccusesOnlyOnTheStatedBaseAndWhatDoesNotApplyIsNeverBuilt() throws Exception {
    SampleRepository tree = SampleRepository.init(folder.resolve("tree"));
    tree.commit("fs/1.c", "old\n");
    String stated = tree.commit("fs/2.c", "old\n");
    String tip = tree.commit("README", "later\n");
    String options =
        "-src %s -tree %s"
            .formatted(SampleRepository.init(folder.resolve("clone")).folder(), tree.folder());
    for (int review = 0; review < 3; review++) {
      fake.will(new SampleRun().buildFailure());
    }
    send("stated", 2, 2, "base-commit: " + stated);
    finish(options);
    send("guessed", 2, 2, "");
    finish(options);
    send("dependent", 2, 2, "base-commit: " + stated + "\nprerequisite-patch-id: 0123");
    send("stale", 3, 3, "");
    finish(options);

    assertThat(fake.calls()).isEqualTo(3);
    assertThat(PatchReader.read(List.of(fake.workdir(1).resolve("series"))).baseCommit())
        .contains(stated);
    assertThat(PatchReader.read(List.of(fake.workdir(2).resolve("series"))).baseCommit())
        .contains(tip);
    assertThat(patchwork.states().get(101)).containsExactly("fail");
    assertThat(patchwork.check(201).toString()).contains("warning", "The base was a guess");
    assertThat(patchwork.check(301).toString()).contains("warning", "prerequisite");
    assertThat(patchwork.check(401).toString()).contains("warning", "does-not-apply", "fs/3.c");
  }

  @Test
  void aSeriesThatTheWorkerCannotApplyIsTriedOnce() throws Exception {
    fake.will(new SampleRun().notApplying());
    send("stale", 2, 2, "");
    finish("");
    assertThat(fake.calls()).isEqualTo(1);
    assertThat(patchwork.check(101).toString()).contains("warning", "does-not-apply: ");
    run("status");
    assertThat(output.toString()).contains("does-not-apply");
  }

  @Test
  void aMailIsHeldUntilItIsApprovedAndThenSentOnce() throws Exception {
    fake.will(new SampleRun().crash(BUG, Status.PATCHED_ONLY));
    fake.will(new SampleRun());
    String options = mailOptions("hold");
    send("buggy", 2, 2, "");
    finish(options);
    send("clean", 2, 2, "");
    finish(options);
    assertThat(folder.resolve("sent")).doesNotExist();
    assertThat(run("mail")).isZero();
    assertThat(output.toString()).hasLineCount(1);
    String job = output.toString().substring(0, 16);

    assertThat(run("mail -approve " + job)).isZero();
    Files.writeString(folder.resolve("status"), "75");
    assertThat(round(options)).isEqualTo(2);
    Files.delete(folder.resolve("status"));
    finish(options);
    // The same series again gets its checks from the stored verdict, but no second mail.
    int again = patchwork.series(2);
    patchwork.receive(again, 0, cover("buggy", 2, ""));
    patchwork.receive(again, 1, patch("buggy", 1, 2).replace("<buggy-1", "<again-1"));
    patchwork.receive(again, 2, patch("buggy", 2, 2).replace("<buggy-2", "<again-2"));
    finish(mailOptions("send"));

    assertThat(patchwork.states().get(301)).containsExactly("fail");
    assertThat(fake.calls()).isEqualTo(2);
    assertThat(folder.resolve("sent"))
        .content()
        .containsOnlyOnce("From: bot@example.invalid\n")
        .contains("slab-use-after-free", "compiler: gcc 12.2");
    assertThat(PatchReader.read(List.of(fake.workdir(1).resolve("series"))).patches())
        .allSatisfy(
            patch -> assertThat(patch.recipients()).containsExactly("list@example.invalid"));
    assertThat(run("mail -approve " + job)).isEqualTo(2);
    assertThat(output.toString()).contains("no mail of job");
  }

  @Test
  void aMailThatMayHaveGoneOutIsHeldAndARejectedOneStaysUnsent() throws Exception {
    String job = "0123456789abcdef";
    Path sending = Files.createDirectories(folder.resolve("syz-diff/cluster/watch/mail/sending"));
    Files.writeString(sending.resolve(job + ".eml"), "Subject: cut off\n\n");
    finish(mailOptions("send"));
    assertThat(run("mail -reject " + job)).isZero();
    finish(mailOptions("send"));
    assertThat(folder.resolve("sent")).doesNotExist();
  }

  @Test
  void badSettingsAreNamedBeforeAnythingIsTaken() {
    String server = "watch -once -patchwork " + patchwork.url();
    String good = server + " -project " + PatchworkStandIn.PROJECT;
    Map.of(
            server,
            "either -patchwork URL -project NAME",
            server + " -project other",
            "has no project \"other\"",
            "watch -inbox " + folder,
            "is no public-inbox archive",
            good + " -mail send",
            "-from ADDRESS",
            good + " -mail send -from nobody",
            "-from is",
            good + " -tree " + folder,
            "-tree needs -src",
            good + " -src " + folder,
            "is no git repository")
        .forEach((command, message) -> {
          assertThat(run(command)).isEqualTo(2);
          assertThat(output.toString()).contains(message);
        });
    environment.put("PATCHWORK_TOKEN", "expired");
    assertThat(run(good)).isEqualTo(2);
    assertThat(output.toString()).contains("PATCHWORK_TOKEN is refused").doesNotContain("expired");
    assertThat(run(good + " -no-checks")).isZero();
  }
}
