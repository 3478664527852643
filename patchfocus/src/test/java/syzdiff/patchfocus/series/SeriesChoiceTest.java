package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import syzdiff.prog.error.UserException;

/** Which patches of a thread, a folder or a log are the series. */
class SeriesChoiceTest {
  private static final Path SAMPLES = Path.of(System.getProperty("syzdiff.testdata"), "series");
  private static final int NONE = -1;

  @TempDir private Path folder;

  /** A mail's id is its index here. */
  private final List<String> mails = new ArrayList<>();

  static List<String> samples() throws IOException {
    return Files.readAllLines(SAMPLES.resolve("expected.tsv"));
  }

  /** Where a row allows a refusal too, the reader gives the lines. */
  @ParameterizedTest
  @MethodSource("samples")
  void everySampleGivesItsAnswer(String row) {
    String[] cells = row.split("\t");
    Series series = PatchReader.read(List.of(SAMPLES.resolve(cells[0])));

    if (cells[1].startsWith("says ")) {
      String lacking = cells[1].substring("says ".length());
      assertThat(series.missing()).singleElement().asString().endsWith(lacking);
      assertThat(series.notices()).anyMatch(notice -> notice.contains(lacking));
    } else {
      assertThat(lines(series)).isEqualTo(cells[1]);
      assertThat(series.missing()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[PATCH net-next v2 %d/2]",
        "[PATCHv2 0%d/02]",
        "[net,v2,%d/2]",
        "[Intel-gfx] [PATCH V2 %d of 2]",
        "[PATCH][v2][%d/2]",
        "[PATCH v5.10.y 4.19/5.4 %d/2 v2]",
        "[PATCH v1->v2 %d/2]",
        "***SPAM*** Fwd: [RFCv2 v4l2 %d/2]"
      })
  void tagsAreReadHoweverTheyAreSpelt(String tags) {
    send(tags.formatted(2) + " two", NONE, diff("b", 1));
    send(tags.formatted(1) + " one", NONE, diff("a", 1));

    assertThat(read().patches()).extracting(Patch::title).containsExactly("one", "two");
    assertThat(read().version()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[PATCH v2 2/3] two",
        "[PATCH v1.1 2/3] two",
        "[PATCH v2 2/3] another title",
        "[PATCH RESEND 2/3] two",
        "[PATCH 2/3] another title",
        "[PATCH v2] two",
        "[PATCH v2] another title"
      })
  void aPatchThatIsSentAgainReplacesOnlyItself(String subject) {
    sendThree();
    send(subject, 2, diff("b", 2));

    assertWhole("a:1 b:2 c:1");
    assertThat(read().notices())
        .contains("Left out \"[PATCH 2/3] two\": it is replaced by \"" + subject + "\".");
  }

  @Test
  void eachPlaceGetsItsOwnNewestVersion() {
    sendThree();
    send("[PATCH v3 1/3] one", 1, diff("a", 3));
    send("[PATCH v2 1/3] one", 1, diff("a", 2));
    send("[PATCH v2 3/3] three", 3, diff("c", 2));

    assertWhole("a:3 b:1 c:2");
  }

  @Test
  void aNewVersionMayBeShorter() {
    sendThree();
    send("[PATCH v2 1/2] one", NONE, diff("a", 2));
    send("[PATCH v2 2/2] three", 4, diff("c", 2));
    assertWhole("a:2 c:2");

    mails.subList(4, 6).clear();
    send("[PATCH v2] cover", NONE, diff("a", 3));
    assertWhole("a:3");
  }

  @Test
  void anOlderPatchDoesNotHideTheGapInANewVersion() {
    sendThree();
    send("[PATCH v2 0/3] cover", 0, "");
    send("[PATCH v2 1/3] one", 4, diff("a", 2));
    send("[PATCH v2 3/3] three", 4, diff("c", 2));

    assertThat(lines(read())).isEqualTo("a:2 b:1 c:2");
    assertThat(read().missing()).containsExactly("2/3");
  }

  @Test
  void onePatchOfALongerVersionIsAGap() {
    sendThree();
    send("[PATCH v2 2/4] two", NONE, diff("b", 2));

    assertThat(read().missing()).containsExactly("1/4", "3/4", "4/4");
  }

  @Test
  void aCoverLetterGivesItsVersionToThePatchesBelowIt() {
    sendThree();
    send("[PATCH v2 0/3] cover", NONE, "base-commit: 2222222\n");
    send("[PATCH 3/3] three", 4, diff("c", 2));
    send("[PATCH 1/3] one", 4, diff("a", 2));
    send("[PATCH 2/3] two", 4, diff("b", 2));

    assertWhole("a:2 b:2 c:2");
    assertThat(read().baseCommit()).hasValue("2222222");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Re: [PATCH 2/3] two",
        "[list] RE: [EXT] [PATCH v2 2/3] two",
        "回复: [PATCH 2/3] two",
        "[tip: core/urgent] two",
        "a better idea (was: two)",
        "[PATCH] fix semicolon.cocci warnings",
        "[RFC PATCH] two can be static",
        "[PATCH 2/3] two"
      })
  void aDiffInSomeoneElsesAnswerIsLeftOut(String subject) {
    sendThree();
    sendAs("bot", subject, 2, diff("b", 9));

    assertWhole("a:1 b:1 c:1");
    assertThat(read().notices()).anyMatch(notice -> notice.startsWith("Left out \"" + subject));
  }

  @Test
  void answersToALaterVersionAreNotTakenForAnEarlierOne() {
    sendThree();
    send("[RFC PATCH v2 1/2] one", NONE, diff("a", 2));
    send("[RFC PATCH v2 2/2] two", 4, diff("b", 2));
    sendAs("bot", "[PATCH] fix a warning", 5, diff("d", 9));
    send("[PATCH] fixup! two", 5, diff("e", 9));

    assertWhole("a:2 b:2");
  }

  @Test
  void aCoverLetterThatLacksTheVersionOrComesTwiceIsNoGap() {
    send("[PATCH 0/2] cover", NONE, "base-commit: 1111111\n");
    send("[PATCH v2 1/2] one", 0, diff("a", 2));
    send("[PATCH v2 2/2] two", 0, diff("b", 2));
    send("[PATCH 0/2] cover", 0, "Ping.\n");

    assertWhole("a:2 b:2");
    assertThat(read().baseCommit()).hasValue("1111111");
  }

  @Test
  void aDamagedDiffInAReplyDoesNoHarm() {
    sendThree();
    send("Re: [PATCH 2/3] two", 2, diff("b", 9).replace("+y", "wrapped"));

    assertWhole("a:1 b:1 c:1");
  }

  @Test
  void aNewVersionBelowScissorsCounts() {
    sendThree();
    send("Re: [PATCH 2/3] two", 2, "---8<---\nSubject: [PATCH v2 2/3] two\n\n" + diff("b", 2));
    send("Re: [PATCH 3/3] three", 3, "-- >8 --\nSubject: [PATCH] an idea\n\n" + diff("c", 2));

    assertWhole("a:1 b:2 c:1");
  }

  @Test
  void aBackportReplacesTheMailThatAskedForIt() {
    sendAs("stable", "FAILED: patch \"[PATCH] one\" failed to apply", NONE, diff("a", 1));
    send("[PATCH 6.1.y] one", 0, diff("a", 2));

    assertWhole("a:2");
  }

  @Test
  void theOneDiffInABugReportsThreadIsThePatch() {
    sendAs("reporter", "[BUG] it hangs", NONE, "It hangs.\n");
    send("Re: [BUG] it hangs", 0, diff("a", 1));
    assertWhole("a:1");

    send("Re: [BUG] it hangs", 1, diff("a", 2));
    assertAmbiguous("neither is sent as a patch");
  }

  @Test
  void afterthoughtsTakeTheirPlaces() {
    sendThree();
    send("[PATCH 4/3] four", 0, diff("e", 1));
    send("[PATCH 1.5/3] between", 1, diff("d", 1));

    assertThat(read().patches())
        .extracting(Patch::title)
        .containsExactly("one", "between", "two", "three", "four");
  }

  @Test
  void unnumberedPatchesOfOneThreadAreAllTakenAsSent() {
    send("[PATCH] one", NONE, diff("a", 1));
    send("[PATCH] two", 0, diff("a", 5));

    assertThat(parse(String.join("", mails.reversed())).patches())
        .extracting(Patch::title)
        .containsExactly("one", "two");
  }

  @Test
  void whatOnlyTheSenderCouldTellIsRefused() {
    send("[PATCH 5.10] one", NONE, diff("a", 1));
    send("[PATCH v5.15] one", NONE, diff("a", 2));
    assertAmbiguous("for different kernels");

    mails.clear();
    send("[PATCH] one", NONE, diff("a", 1));
    send("[PATCH v2] something else", NONE, diff("a", 2));
    assertAmbiguous("may be versions of one patch");

    mails.clear();
    sendThree();
    send("[PATCH v2] two", 0, diff("b", 2));
    assertAmbiguous("one patch or all");

    mails.removeLast();
    send("[PATCH 2/3] something else", 0, diff("d", 1));
    assertAmbiguous("a number comes twice");
  }

  @Test
  void diffsThatAPatchOnlyShowsAreLeftOut() {
    String signed = "Signed-off-by: A <a@example.invalid>\n---\n";
    send("[PATCH 1/3] one", NONE, "To see it:\n" + diff("z", 1) + signed + diff("a", 1));
    send("[PATCH 2/3] two", 0, signed + diff("b", 1) + "Interdiff against v1:\n" + diff("z", 1));
    send("[PATCH 3/3] three", 0, diff("c", 1).replace("-x", "--- >8 --") + diff("d", 1));

    assertWhole("a:1 b:1 c:1 d:1");
  }

  @Test
  void aLonePatchHasANoticeButNoGap() {
    send("[PATCH 02/30] two", NONE, diff("b", 1));
    assertWhole("b:1");
    assertThat(read().notices()).singleElement().asString().endsWith("01/30, 03/30 to 30/30.");

    send("[PATCH 00/30] cover", NONE, "");
    assertThat(read().missing()).containsExactly("01/30", "03/30 to 30/30");
  }

  @Test
  void aPatchThatLostItsDiffIsAGap() {
    sendThree();
    mails.set(2, mails.get(2).replace(diff("b", 1), ""));

    assertThat(read().missing()).containsExactly("2/3");
  }

  @Test
  void filesThatArePassedOneByOneAreCountedTogether() throws IOException {
    sendThree();
    List<Path> files = new ArrayList<>();
    for (int i = 1; i <= 3; i++) {
      files.add(Files.writeString(folder.resolve(i + ".patch"), mails.get(i)));
    }
    assertThat(PatchReader.read(files).notices()).allMatch(notice -> notice.startsWith("Took"));

    files.remove(1);
    assertThat(PatchReader.read(files).missing()).containsExactly("2/3");
  }

  @Test
  void backportsOfOneFileKeepTheOrderOfTheirNames() throws IOException {
    for (String subject : List.of("[PATCH 1/2] one", "[PATCH v4] two", "[PATCH v2 1/2] three")) {
      send(subject, NONE, diff("a", mails.size() + 1));
      Files.writeString(folder.resolve(mails.size() + ".patch"), mails.getLast());
    }
    Files.writeString(folder.resolve("4-forgotten"), "");
    Series series = PatchReader.read(List.of(folder));

    assertThat(series.patches()).extracting(Patch::title).containsExactly("one", "two", "three");
    assertThat(series.missing()).isEmpty();
    assertThat(series.notices()).anyMatch(notice -> notice.contains("4-forgotten"));
  }

  @Test
  void aMaildirIsReadWithoutItsTrash() throws IOException {
    sendThree();
    send("[PATCH v2 1/3] one", 1, diff("a", 2));
    List<String> names = List.of("cur/z:2,S", "new/y", "cur/x:2,", "new/w", "cur/v:2,ST");
    for (int i = 0; i < names.size(); i++) {
      Path file = folder.resolve(names.get(i));
      Files.createDirectories(file.getParent());
      Files.writeString(file, mails.get(i).substring(mails.get(i).indexOf('\n') + 1));
    }

    assertThat(lines(PatchReader.read(List.of(folder)))).isEqualTo("a:1 b:1 c:1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "commit abcdef1234\nAuthor: A\nDate:   2 days ago\n\n    %s\n\n",
        "$ git show\ncommit abcdef1234 (HEAD)\nAuthor: A\n\n    %s\n\n",
        "abcdef1 %s\n",
        "From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] %s\n\n"
      })
  void aLogIsOrderedByWhatEachCommitBuildsOn(String header) {
    String git = "diff --git a/a b/a\nindex %s 100644\n";
    String older = header.formatted("one") + git.formatted("1111111..2222222") + diff("a", 1);
    String newer = header.formatted("two") + git.formatted("2222222..3333333") + diff("a", 2);

    for (String log : List.of(older + newer, newer + older)) {
      assertThat(parse(log).patches()).extracting(Patch::title).containsExactly("one", "two");
    }
  }

  @Test
  void onlySourceFilesThatADiffLacksAreAGap() {
    Series series =
        parse("Only in n/fs: a.o\nOnly in n: .config\n" + diff("a", 1) + "Only in o/: Kbuild\n");

    assertThat(series.missing()).containsExactly("o/Kbuild");
    assertThatThrownBy(() -> parse("Only in n/fs: new.c\n")).hasMessageContaining("n/fs/new.c");
  }

  @Test
  void noticesAndGapsSurviveLocating() throws IOException {
    send("[PATCH 0/2] cover", NONE, "");
    send("[PATCH 1/2] one", 0, diff("a", 1));
    Files.writeString(folder.resolve("a"), "y\n");
    Series located = read().locatedIn(folder);

    assertThat(located.missing()).containsExactly("2/2");
    assertThat(located.notices()).isNotEmpty().isEqualTo(read().notices());
  }

  private void sendThree() {
    send("[PATCH 0/3] cover", NONE, "base-commit: 1111111\n");
    send("[PATCH 1/3] one", 0, diff("a", 1));
    send("[PATCH 2/3] two", 0, diff("b", 1));
    send("[PATCH 3/3] three", 0, diff("c", 1));
  }

  private void send(String subject, int parent, String body) {
    sendAs("author", subject, parent, body);
  }

  private void sendAs(String sender, String subject, int parent, String body) {
    int id = mails.size();
    mails.add(
        """
        From mboxrd@z Thu Jan  1 00:00:00 1970
        From: <%s@example.invalid>
        Date: Mon, 5 Jan 2026 10:%02d:00 +0000
        Message-ID: <%d@example.invalid>
        %sSubject: %s

        %s
        """
            .formatted(
                sender,
                id,
                id,
                parent == NONE ? "" : "In-Reply-To: <" + parent + "@example.invalid>\n",
                subject,
                body));
  }

  private static String diff(String file, int line) {
    return "--- a/%s\n+++ b/%s\n@@ -%d +%d @@\n-x\n+y\n".formatted(file, file, line, line);
  }

  /** The order in which the mails were saved must not matter. */
  private void assertWhole(String lines) {
    for (List<String> order : List.of(mails, mails.reversed())) {
      Series series = parse(String.join("", order));
      assertThat(lines(series)).isEqualTo(lines);
      assertThat(series.missing()).isEmpty();
    }
  }

  private void assertAmbiguous(String cause) {
    assertThatThrownBy(this::read).isInstanceOf(UserException.class).hasMessageContaining(cause);
  }

  private Series read() {
    return parse(String.join("", mails));
  }

  private static Series parse(String text) {
    return PatchReader.parse("p", text.getBytes(UTF_8));
  }

  private static String lines(Series series) {
    return series.changedLines().entrySet().stream()
        .map(file ->
            file.getKey()
                + ":"
                + file.getValue().stream().map(line -> "" + line.line()).collect(joining(",")))
        .collect(joining(" "));
  }
}
