package syzdiff.kernel.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.kernel.build.KernelSource;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.Series;
import syzdiff.prog.error.UserException;

class GitRepositoryTest {
  @TempDir Path tree;
  private GitRepository repository;
  private String root;

  @BeforeEach
  void commitThree() throws Exception {
    try (Git git = Git.init().setDirectory(tree.toFile()).call()) {
      Path file = Files.createDirectory(tree.resolve("fs")).resolve("a.c");
      assertThat(Files.createFile(file).toFile().setExecutable(true)).isTrue();
      Files.createSymbolicLink(tree.resolve("link"), Path.of("fs/a.c"));
      for (String word : new String[] {"one", "two", "three"}) {
        Files.writeString(file, word + "\n");
        git.add().addFilepattern(".").call();
        git.commit().setMessage(word).setAuthor("A", "a@example.invalid").setSign(false).call();
      }
      root = git.getRepository().resolve("HEAD~2").name();
    }
    repository = GitRepository.open(tree);
  }

  @AfterEach
  void close() {
    repository.close();
  }

  @Test
  void aRangeIsABaseAndItsPatchesOldestFirst() {
    GitRepository.Range range = repository.range("HEAD~2..");
    assertThat(range.base()).isEqualTo(new GitRepository.Commit(root, "one"));
    assertThat(range.series().patches()).map(Patch::subject).containsExactly("two", "three");
    assertThat(new String(range.series().patches().getFirst().diff(), UTF_8))
        .contains("+++ b/fs/a.c", "-one\n+two\n");
  }

  @Test
  void aCommitKeepsItsTrailers() throws Exception {
    Files.writeString(tree.resolve("fs/a.c"), "four\n");
    git(tree, "commit -a -m four -m Behaviour-change:f");
    assertThat(repository.range("HEAD~2..").series().patches())
        .map(Patch::behaviourChanges)
        .containsExactly(List.of(), List.of("f"));
  }

  @ParameterizedTest
  @CsvSource({
    "HEAD, not a range",
    "a...b, not a range",
    "v9..HEAD, no commit",
    "HEAD..HEAD~1, nothing"
  })
  void aBadRangeSaysWhy(String range, String why) {
    assertThatThrownBy(() -> repository.range(range))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(why);
  }

  @Test
  void anExportKeepsModesAndLinksAndLeavesTheTreeAlone(@TempDir Path out) throws Exception {
    repository.export(repository.commit(root), out);
    assertThat(out.resolve("link")).isSymbolicLink().isExecutable().hasContent("one");
    assertThat(tree.resolve("fs/a.c")).hasContent("three");
  }

  @Test
  void aSeriesAppliesToItsBaseCommitOrElseToHead() {
    assertThat(baseOf(Optional.of(root)).description()).contains("\"one\"");
    assertThat(baseOf(Optional.empty()).description()).contains("\"three\"");
    assertThatThrownBy(() -> baseOf(Optional.of("1".repeat(40)))).hasMessageContaining("Fetch");
  }

  private KernelSource baseOf(Optional<String> baseCommit) {
    Series series = repository.range("HEAD~1..").series();
    return KernelSource.baseOf(new Series(series.patches(), "", "", "", baseCommit), tree);
  }

  private static String git(Path folder, String line) {
    List<String> words =
        new ArrayList<>(
            List.of(
                "-c",
                "user.name=A",
                "-c",
                "user.email=a@example.invalid",
                "-c",
                "commit.gpgsign=false"));
    words.addAll(List.of(line.split(" ")));
    return new GitCommand(folder).check(words.toArray(String[]::new)).text();
  }

  private static String diff(Patch patch) {
    return new String(patch.diff(), UTF_8);
  }

  @Test
  void aBranchIsItsOwnCommitsAndThenWhatIsNotCommitted() throws Exception {
    git(tree, "branch up HEAD~1");
    git(tree, "branch -u up");
    Files.writeString(tree.resolve("fs/a.c"), "four\n");
    Files.writeString(tree.resolve("fs/new.h"), "untracked\n");
    Files.writeString(tree.resolve("fs/notes.txt"), "no source\n");
    Files.writeString(Files.createDirectory(tree.resolve("out")).resolve("x.c"), "no kernel\n");
    byte[] index = Files.readAllBytes(tree.resolve(".git/index"));

    GitRepository.Range branch = repository.branch();

    assertThat(branch.base().subject()).isEqualTo("two");
    assertThat(branch.series().patches())
        .map(Patch::subject)
        .containsExactly("three", "Uncommitted changes");
    Patch last = branch.series().patches().getLast();
    assertThat(last.files()).map(FileChange::path).containsExactly("fs/a.c", "fs/new.h");
    assertThat(diff(last)).contains("-three\n+four\n", "+untracked\n");
    assertThat(tree.resolve(".git/index")).hasBinaryContent(index);
    assertThat(repository.range("@{u}..").series().patches())
        .map(Patch::subject)
        .containsExactly("three");
  }

  @Test
  void withNoUpstreamOnlyUncommittedChangesAreTakenAndThatIsSaid() throws Exception {
    Files.setLastModifiedTime(tree.resolve("fs/a.c"), FileTime.fromMillis(1000));
    assertThatThrownBy(repository::branch)
        .hasMessageContaining("nothing to review")
        .hasMessageContaining("no upstream");

    Files.writeString(tree.resolve("fs/a.c"), "four\n");
    GitRepository.Range branch = repository.branch();
    assertThat(branch.base().subject()).isEqualTo("three");
    assertThat(branch.series().notices())
        .anyMatch(notice -> notice.contains("none of its commits"));
  }

  @Test
  void theUsersDiffSettingsChangeNothing() throws Exception {
    Files.writeString(tree.resolve("fs/new.c"), "new\n");
    String committed = diff(repository.range("HEAD~1..").series().patches().getFirst());
    String uncommitted = diff(repository.branch().series().patches().getFirst());
    for (String setting :
        List.of(
            "diff.algorithm patience",
            "diff.noprefix true",
            "color.ui always",
            "diff.external false")) {
      git(tree, "config " + setting);
    }
    assertThat(diff(repository.range("HEAD~1..").series().patches().getFirst()))
        .isEqualTo(committed);
    assertThat(diff(repository.branch().series().patches().getFirst())).isEqualTo(uncommitted);
  }

  @ParameterizedTest
  @CsvSource({"--filter=blob:none --no-checkout", "--filter=tree:0 --bare", "--sparse"})
  void aPartialOrSparseCloneGivesWholeTrees(String options, @TempDir Path temp) throws Exception {
    git(tree, "config uploadpack.allowFilter true");
    git(temp, "clone " + options + " file://" + tree + " clone");
    Path out = Files.createDirectory(temp.resolve("out"));
    try (GitRepository clone = GitRepository.open(temp.resolve("clone"))) {
      clone.export(clone.commit(root), out);
      assertThat(diff(clone.range("HEAD~1..").series().patches().getFirst()))
          .contains("-two\n+three\n");
    }
    assertThat(out.resolve("fs/a.c")).hasContent("one");
  }

  @Test
  void aRepositoryWithSha256IdsIsRead(@TempDir Path other, @TempDir Path out) throws Exception {
    git(other, "init --object-format=sha256");
    for (String word : List.of("one", "two")) {
      Files.writeString(other.resolve("a.c"), word + "\n");
      git(other, "add a.c");
      git(other, "commit -m " + word);
    }
    try (GitRepository sha256 = GitRepository.open(other)) {
      GitRepository.Range range = sha256.range("HEAD~1..");
      assertThat(range.base().id()).hasSize(64);
      assertThat(diff(range.series().patches().getFirst())).contains("-one\n+two\n");
      sha256.export(range.base(), out);
    }
    assertThat(out.resolve("a.c")).hasContent("one");
  }
}
