package syzdiff.app.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.error.UserException;
import syzdiff.repro.finding.CallRow;
import syzdiff.repro.finding.Evidence;
import syzdiff.repro.finding.Exposure;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.finding.Side;
import syzdiff.repro.finding.StackFrame;
import syzdiff.repro.finding.Status;
import syzdiff.repro.finding.Tally;

class WorkdirTest {
  private static final Finding FINDING =
      Finding.builder("WARNING in <b>\"é\"", 1.5)
          .status(Status.PATCHED_ONLY, "Why.", 20.0)
          .addTitles(List.of("other"))
          .evidence(Side.BASE, new Evidence(0, new Exposure(5, 2), new Tally(0, 51, 2), 24))
          .reproducer(new Reproducer("getpid()\n", "#{}", 1, Reproducer.Standalone.CONFIRMED))
          .frames(
              List.of(
                  new StackFrame("f", "fs/pipe.c", 3, true, true),
                  new StackFrame("g", null, 0, false, false)))
          .calls(List.of(new CallRow("getpid()", "EPERM", "success", true)))
          .build();

  @TempDir Path root;

  private Path store(String pair) throws IOException {
    try (Workdir workdir = Workdir.open(root, pair)) {
      workdir.writeFile(FINDING.id(), "repro.prog", "getpid()\n");
      workdir.save(FINDING);
    }
    return root.resolve("crashes").resolve(FINDING.id());
  }

  private List<Finding> load(String pair) {
    try (Workdir workdir = Workdir.open(root, pair)) {
      return workdir.load();
    }
  }

  @Test
  void theSamePairCarriesOnWithItsFindings() throws Exception {
    Path folder = store("pair");
    assertThat(load("pair")).containsExactly(FINDING);
    assertThat(folder.resolve("finding.json"))
        .content()
        .contains("\"patched-only\"", "\"first_seen_s\"");
  }

  @Test
  void anotherPairInheritsNoVerdictAndNothingIsLost() throws Exception {
    store("old");
    Files.writeString(root.resolve("result.json"), "{}");
    Files.writeString(root.resolve("corpus.db"), "");

    assertThat(load("new")).isEmpty();
    assertThat(root.resolve("result.json")).doesNotExist();
    assertThat(root.resolve("corpus.db")).exists();
    assertThat(root.resolve("archive/1/crashes/" + FINDING.id() + "/repro.prog")).exists();
    assertThat(root.resolve("archive/1/store.json")).content().contains("old");
  }

  @Test
  void aColdRunStartsWithNoFindings() throws Exception {
    store("pair");
    try (Workdir workdir = Workdir.openCold(root, "pair")) {
      assertThat(workdir.load()).isEmpty();
    }
  }

  @Test
  void findingsWithoutAReadableStampAreNotTrusted() throws Exception {
    store("pair");
    Files.writeString(root.resolve("store.json"), "{\"format\":");
    assertThat(load("pair")).isEmpty();
  }

  @Test
  void twoRunsCannotShareAWorkdir() {
    try (Workdir unused = Workdir.open(root, "pair")) {
      assertThatThrownBy(() -> load("pair"))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("in use by another run (process " + ProcessHandle.current().pid());
    }
    assertThat(load("pair")).isEmpty();
  }

  @Test
  void refusesANewerFormatAndLeavesItAlone() throws Exception {
    Path folder = store("pair");
    Files.writeString(root.resolve("store.json"), "{\"format\": 2}");
    assertThatThrownBy(() -> load("pair"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("format 2");
    assertThat(folder).exists();
  }

  @Test
  void aDamagedFindingIsAnErrorNotAnAllClear() throws Exception {
    Files.writeString(store("pair").resolve("finding.json"), "{\"id\": \"");
    assertThatThrownBy(() -> load("pair"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("finding.json is damaged");
  }

  @Test
  void aDamagedFindingIsAnErrorEveryTimeAndReportingItArchivesNothing() throws Exception {
    Path file = store("pair").resolve("finding.json");
    String whole = Files.readString(file);
    for (String damaged : List.of("", "null", "{}", whole.replace("\"status\"", "\"x\""))) {
      Files.writeString(file, damaged);
      assertThatThrownBy(() -> load("pair")).hasMessageContaining("finding.json is damaged");
      try (Workdir workdir = Workdir.openForError(root)) {
        assertThat(workdir.load()).isEmpty();
        assertThatThrownBy(() -> load("pair")).hasMessageContaining("in use");
      }
    }

    Files.writeString(file, whole);
    assertThat(load("pair")).containsExactly(FINDING);
    assertThat(root.resolve("archive")).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WARNING in boot_failure|CRASH
          INFO: task hung in pipe_write|HANG
          INFO: rcu detected stall in sys_read|HANG
          BUG: soft lockup in sys_read|HANG
          memory leak in sk_alloc|LEAK
          no output from test machine|LOST_MACHINE
          lost connection to test machine|LOST_MACHINE
          agent failure|AGENT_FAILURE
          behaviour change in read: another return value|BEHAVIOUR_CHANGE
          behaviour change: calls that only base supports|SUPPORT_CHANGE
          build failure: fs/pipe.c:1: error|BUILD_FAILURE
          boot failure|BOOT_FAILURE
          boot failure: INFO: task hung in init|BOOT_FAILURE
          """)
  void aStoredKindIsKeptAndAMissingOneFollowsFromTheTitle(String title, FindingKind kind)
      throws Exception {
    Finding finding = Finding.builder(FindingKind.LEAK, title, 1).build();
    try (Workdir workdir = Workdir.open(root, "pair")) {
      workdir.save(finding);
    }
    assertThat(load("pair")).containsExactly(finding);

    File file = CrashFolders.locate(root, finding.id(), "finding.json").orElseThrow().toFile();
    JsonMapper json = new JsonMapper();
    json.writeValue(file, json.readValue(file, ObjectNode.class).without("kind"));
    assertThat(load("pair")).containsExactly(Finding.builder(kind, title, 1).build());
  }

  @Test
  void clearsAwayWhatAKilledWriterLeft() throws Exception {
    Path leftover = Files.writeString(store("pair").resolve(".syz-diff-1.tmp"), "{\"id");
    assertThat(load("pair")).containsExactly(FINDING);
    assertThat(leftover).doesNotExist();
  }

  @Test
  void aRemovedFindingKeepsItsFiles() throws Exception {
    Path folder = store("pair");
    try (Workdir workdir = Workdir.open(root, "pair")) {
      workdir.remove(FINDING.id());
    }
    assertThat(load("pair")).isEmpty();
    assertThat(folder.resolve("repro.prog")).exists();
  }

  @Test
  void locatesNothingOutsideACrashFolder() {
    assertThat(CrashFolders.locate(root, FINDING.id(), "repro.c")).isPresent();
    assertThat(CrashFolders.locate(root, FINDING.id(), "..")).isEmpty();
    assertThat(CrashFolders.locate(root, FINDING.id(), "a/../../../lock")).isEmpty();
    assertThat(CrashFolders.locate(root, "..", "lock")).isEmpty();
  }

  @Test
  void anInterruptedThreadStillWrites() throws Exception {
    Thread.currentThread().interrupt();
    AtomicFiles.write(root.resolve("new/result.json"), "{}");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(root.resolve("new/result.json")).hasContent("{}");
  }

  @Test
  void aFailedWriteNamesTheFileAndLeavesNothingBehind() throws Exception {
    Path occupied = Files.createDirectories(root.resolve("result.json/inside")).getParent();
    assertThatThrownBy(() -> AtomicFiles.write(occupied, "{}"))
        .hasMessageStartingWith("cannot write " + occupied);
    assertThat(root.toFile().list()).containsExactly("result.json");
  }

  @Test
  void aFullDiskIsExplained() {
    assertThat(AtomicFiles.explain(new IOException("No space left on device")))
        .contains("free some space");
  }
}
