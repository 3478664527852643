package syzdiff.cluster.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.prog.error.UserException;

class BaseFinderTest {
  private static final String TEXT = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

  @TempDir Path folder;
  private SampleRepository tree;
  private SampleRepository local;
  private String first;

  /** Two patches to one file, on {@link #first}. */
  private String mbox;

  @BeforeEach
  void writeSeries() throws Exception {
    tree = SampleRepository.init(folder.resolve("net.git"));
    local = SampleRepository.init(folder.resolve("local"));
    first = tree.commit("fs/a.c", TEXT);
    tree.git("checkout", "--quiet", "-b", "work");
    tree.commit("fs/a.c", TEXT.replace("1", "one"));
    tree.commit("fs/a.c", TEXT.replace("1", "uno"));
    mbox = tree.git("format-patch", "--stdout", "master");
    tree.git("checkout", "--quiet", "master");
  }

  private KernelClone cloneOf(String... trees) {
    return new KernelClone(local.folder(), Stream.of(trees).map(RemoteTree::parse).toList());
  }

  private SeriesBase find(String text, String... trees) throws Exception {
    return new BaseFinder(cloneOf(trees)).find(PatchReader.parse("mbox", text.getBytes(UTF_8)));
  }

  private String url() {
    return tree.folder().toString();
  }

  @Test
  void theStatedBaseComesFirstAndIsFetched() throws Exception {
    tree.commit("fs/b.c", "later");
    assertThat(find(mbox + "base-commit: " + first.substring(0, 12) + "\n", url()))
        .isEqualTo(new SeriesBase.Stated(first));
    assertThat(local.git("branch", "--all")).isEmpty();
  }

  @Test
  void blobIdsLeadBackToTheNewestCommitWithTheSameFiles() throws Exception {
    String newest = tree.commit("fs/b.c", "later");
    tree.commit("fs/a.c", TEXT.replace("9", "nine"));
    tree.commit("fs/a.c", TEXT.replace("9", "nueve"));
    assertThat(find(mbox + "base-commit: " + "f".repeat(40) + "\n", url()))
        .isEqualTo(
            new SeriesBase.Guessed(newest, "the newest commit of net with the series' blob ids"));
  }

  @Test
  void withUnknownBlobsTheTipIsTaken() throws Exception {
    String tip = tree.commit("fs/a.c", TEXT.replace("9", "nine"));
    assertThat(find(mbox.replaceAll("index \\w+", "index 0123abc"), url() + "#master"))
        .isEqualTo(new SeriesBase.Guessed(tip, "the tip of net/master"));
  }

  @Test
  void theTreeThatTheSubjectNamesIsTriedFirst() throws Exception {
    tree.git("checkout", "--quiet", "-b", "net-next");
    String next = tree.commit("fs/b.c", "new API");
    String[] trees = {url() + "#master", url() + "#net-next"};
    assertThat(find(mbox, trees)).extracting("commit").isEqualTo(first);
    assertThat(find(mbox.replace("[PATCH", "[PATCH net-next"), trees))
        .extracting("commit")
        .isEqualTo(next);
  }

  @Test
  void aSeriesThatFitsNowhereIsAnOutcomeThatNamesTheFile() throws Exception {
    assertThat(find(mbox.replace("\n-one\n", "\n-other\n"), url()))
        .isInstanceOfSatisfying(
            SeriesBase.NotFound.class,
            none -> assertThat(none.why()).contains("patch 2 fails on net", "fs/a.c"));
  }

  @Test
  void aTreeThatCannotBeFetchedIsAnErrorAndNoOutcome() {
    assertThatThrownBy(() -> find(mbox, folder + "/gone.git"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("cannot fetch the tree gone");
  }

  @Test
  void aBaseThatItsTreeHasDroppedCanStillBeHadFromTheWatchersClone() throws Exception {
    local.commit("README", "a clone has a HEAD");
    assertThat(find(mbox, url())).extracting("commit").isEqualTo(first);
    tree.git("commit", "--quiet", "--amend", "--message=rebased");
    cloneOf(url()).fetch();
    local.git("gc", "--quiet", "--prune=now");

    Path worker = SampleRepository.init(folder.resolve("worker")).folder();
    RemoteTree watcher = RemoteTree.parse(local.folder().toString());
    assertThat(new KernelClone(worker, List.of(watcher)).obtain(first)).contains(first);
  }

  @Test
  void aTreesPublicNameHasNoPassword() {
    assertThat(RemoteTree.parse("https://bot:word@git.example.invalid/pub/net.git/#main").name())
        .isEqualTo("net/main");
  }
}
