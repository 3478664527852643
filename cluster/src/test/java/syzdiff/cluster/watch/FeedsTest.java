package syzdiff.cluster.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static syzdiff.cluster.watch.SampleMails.cover;
import static syzdiff.cluster.watch.SampleMails.patch;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.report.PatchworkApi;
import syzdiff.app.report.PatchworkException;
import syzdiff.cluster.tree.SampleRepository;
import syzdiff.patchfocus.series.PatchReader;
import syzdiff.patchfocus.series.Series;

/** Each poll has a new feed and reopens the state, as after a restart. */
class FeedsTest {
  private static final Duration BACKLOG = Duration.ofHours(1);
  private static final String BASE = "ba5e".repeat(10);

  @TempDir Path folder;
  private Instant now = Instant.now();
  private PatchworkStandIn patchwork;

  @BeforeEach
  void start() throws Exception {
    patchwork = new PatchworkStandIn();
  }

  @AfterEach
  void stop() {
    patchwork.close();
  }

  private List<Series> poll(Feed feed) throws Exception {
    List<Series> taken = new ArrayList<>();
    try (WatchState state = new WatchState(folder.resolve("state"), "the feed")) {
      feed.poll(state);
      for (WatchedSeries series : state.open()) {
        taken.add(PatchReader.parse("mbox", state.mbox(series)));
        state.finish(series);
      }
    }
    return taken;
  }

  private List<Series> pollInbox() throws Exception {
    return poll(new InboxFeed(folder.resolve("inbox"), BACKLOG, () -> now));
  }

  private List<Series> pollPatchwork() throws Exception {
    PatchworkApi api = new PatchworkApi(URI.create(patchwork.url()), null);
    return poll(new PatchworkFeed(api, PatchworkStandIn.PROJECT, BACKLOG, () -> now));
  }

  private SampleRepository epoch(int number) throws Exception {
    return SampleRepository.init(folder.resolve("inbox/git/" + number + ".git"));
  }

  private static void deliver(SampleRepository epoch, String... mails) throws Exception {
    for (String mail : mails) {
      epoch.commit("m", mail);
    }
  }

  @Test
  void anInboxGivesASeriesOnceItIsWholeInAnyOrderAndAcrossEpochs() throws Exception {
    deliver(
        epoch(9),
        patch("a", 2, 2),
        "Subject: [PATCH] no diff\nMessage-ID: <text@example.invalid>\n\nWords.\n",
        patch("reply", 1, 1).replace("Subject: ", "Subject: Re: "),
        cover("a", 2, "base-commit: " + BASE));
    assertThat(pollInbox()).isEmpty();

    deliver(epoch(10), "X-Copy: second\n" + patch("a", 2, 2), patch("a", 1, 2));
    assertThat(pollInbox())
        .singleElement()
        .satisfies(series -> {
          assertThat(series.baseCommit()).contains(BASE);
          assertThat(series.changedLines()).containsOnlyKeys("fs/1.c", "fs/2.c");
          assertThat(series.missing()).isEmpty();
        });
    assertThat(pollInbox()).isEmpty();
  }

  @Test
  void aGapIsNotFilledFromTheSendersOtherSeriesAndIsForgottenInTheEnd() throws Exception {
    SampleRepository epoch = epoch(0);
    deliver(epoch, cover("a", 2, ""), patch("a", 1, 2), patch("b", 2, 2));
    assertThat(pollInbox()).isEmpty();
    now = now.plus(Feed.GAP_WAIT);
    assertThat(pollInbox()).isEmpty();
    assertThat(folder.resolve("state/cursor.json")).content().doesNotContain("blob");
  }

  @Test
  void anInboxWaitsAWhileForACoverLetter() throws Exception {
    SampleRepository epoch = epoch(0);
    deliver(epoch, patch("a", 1, 2), patch("a", 2, 2), patch("b", 1, 2), patch("b", 2, 2));
    assertThat(pollInbox()).isEmpty();
    deliver(epoch, cover("a", 2, ""));
    assertThat(pollInbox()).extracting(Series::title).containsExactly("a: part 0");
    now = now.plus(Feed.COVER_WAIT);
    assertThat(pollInbox()).extracting(Series::title).containsExactly("b: part 1");
  }

  @Test
  void removedMailIsNoNewMailAndARewrittenHistoryRepeatsNothing() throws Exception {
    SampleRepository epoch = epoch(0);
    deliver(epoch, patch("a", 1, 1), patch("spam", 1, 1));
    Files.delete(epoch.folder().resolve("m"));
    epoch.commit("d", patch("spam", 1, 1));
    assertThat(pollInbox()).extracting(Series::title).containsExactly("a: part 1");

    epoch.git("reset", "--quiet", "--hard", "HEAD~2");
    epoch.git("commit", "--quiet", "--amend", "--message=purged");
    deliver(epoch, patch("b", 1, 1));
    assertThat(pollInbox()).extracting(Series::title).containsExactly("b: part 1");
  }

  @Test
  void anInboxOfFormatOneIsReadButNotWhatCameBeforeTheBacklog() throws Exception {
    SampleRepository inbox = SampleRepository.init(folder.resolve("inbox"));
    inbox.commit("0a/old", patch("old", 1, 1));
    now = now.plus(BACKLOG.multipliedBy(2));
    assertThat(pollInbox()).isEmpty();
    inbox.commit("f2/new", patch("new", 1, 1));
    assertThat(pollInbox()).extracting(Series::title).containsExactly("new: part 1");
  }

  @Test
  void patchworksPagesAreAllReadAndAnOutageLosesNothing() throws Exception {
    for (String name : List.of("a", "b", "c", "d", "e")) {
      patchwork.receive(patchwork.series(1), 1, patch(name, 1, 1));
    }
    patchwork.failReads(503, 429, 503, 503);
    assertThatThrownBy(this::pollPatchwork).isInstanceOf(PatchworkException.class);
    assertThat(pollPatchwork()).hasSize(5);
    assertThat(pollPatchwork()).isEmpty();
  }

  @Test
  void anEventThatComesBeforeItsLastPatchOrItsCoverLetterIsKept() throws Exception {
    int id = patchwork.series(2);
    patchwork.receive(id, 1, patch("a", 1, 2));
    patchwork.announce(id, LocalDateTime.now(ZoneOffset.UTC));
    assertThat(pollPatchwork()).isEmpty();
    patchwork.receive(id, 2, patch("a", 2, 2));
    assertThat(pollPatchwork()).isEmpty();
    patchwork.receive(id, 0, cover("a", 2, "base-commit: " + BASE));
    assertThat(pollPatchwork())
        .singleElement()
        .satisfies(s -> assertThat(s.baseCommit()).contains(BASE));
  }

  @Test
  void aStateServesOneFeed() throws Exception {
    new WatchState(folder, "the project a").close();
    assertThatThrownBy(() -> new WatchState(folder, "the project b"))
        .hasMessageContainingAll("the project a", "its own -state");
  }
}
