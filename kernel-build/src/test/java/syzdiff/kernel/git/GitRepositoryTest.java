package syzdiff.kernel.git;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.eclipse.jgit.api.Git;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.kernel.build.KernelSource;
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
}
