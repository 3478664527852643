package syzdiff.cluster.watch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.text.PlainText;
import syzdiff.patchfocus.series.ListMail;
import syzdiff.prog.api.Internal;

/** Follows a public-inbox archive on this machine, and gathers its mails into series. */
@Internal
public final class InboxFeed implements Feed {
  private static final Logger log = LoggerFactory.getLogger(InboxFeed.class);
  private static final byte[] SEPARATOR =
      "From syz-diff Thu Jan  1 00:00:00 1970\n".getBytes(US_ASCII);

  /** Whole series are taken out after this many mails, so that a backlog need not fit in memory. */
  private static final int BATCH = 500;

  private final Path inbox;
  private final Duration backlog;
  private final InstantSource clock;

  /**
   * @param startMillis where an epoch with no position begins
   * @param positions by the name of the epoch's folder
   * @param waiting the mails whose series is not whole yet
   */
  record InboxCursor(
      long startMillis, Map<String, InboxEpoch.Position> positions, List<WaitingMail> waiting) {}

  /** Where a mail is in the archive, and when it was first seen there. */
  record WaitingMail(String epoch, String blob, long seenMillis) {}

  /**
   * @param backlog how far back a first poll looks
   */
  public InboxFeed(Path inbox, Duration backlog, InstantSource clock) throws IOException {
    InboxEpoch.in(inbox);
    this.inbox = inbox;
    this.backlog = backlog;
    this.clock = clock;
  }

  @Override
  public void poll(WatchState state) throws IOException {
    InboxCursor cursor =
        state
            .cursor(InboxCursor.class)
            .orElse(new InboxCursor(clock.millis() - backlog.toMillis(), Map.of(), List.of()));
    Map<String, InboxEpoch.Position> positions = new HashMap<>(cursor.positions());
    Map<ListMail, WaitingMail> waiting = new LinkedHashMap<>();
    for (Path folder : InboxEpoch.in(inbox)) {
      String name = folder.equals(inbox) ? "." : folder.getFileName().toString();
      try (InboxEpoch epoch = new InboxEpoch(folder)) {
        for (WaitingMail mail : cursor.waiting()) {
          if (mail.epoch().equals(name)) {
            read(epoch, mail, waiting);
          }
        }
        Optional<InboxEpoch.News> news =
            epoch.after(
                Optional.ofNullable(positions.get(name)),
                Instant.ofEpochMilli(cursor.startMillis()));
        if (news.isPresent()) {
          deliver(epoch, name, news.get().deliveries(), waiting, state);
          positions.put(name, news.get().position());
        }
      }
    }
    takeWholeSeries(waiting, state);
    forgetOld(waiting);
    state.saveCursor(
        new InboxCursor(cursor.startMillis(), positions, List.copyOf(waiting.values())));
  }

  private void deliver(
      InboxEpoch epoch,
      String name,
      List<InboxEpoch.Delivery> deliveries,
      Map<ListMail, WaitingMail> waiting,
      WatchState state)
      throws IOException {
    for (List<InboxEpoch.Delivery> batch : Lists.partition(deliveries, BATCH)) {
      for (InboxEpoch.Delivery delivery : batch) {
        if (delivery.removed()) {
          waiting.values().removeIf(mail -> mail.blob().equals(delivery.blob()));
        } else {
          read(epoch, new WaitingMail(name, delivery.blob(), clock.millis()), waiting);
        }
      }
      takeWholeSeries(waiting, state);
    }
  }

  /** Adds a mail to those that wait, if it is a patch or a cover letter, and not a second copy. */
  private static void read(InboxEpoch epoch, WaitingMail place, Map<ListMail, WaitingMail> waiting)
      throws IOException {
    try {
      epoch
          .mail(place.blob())
          .flatMap(content -> ListMail.parse(place.epoch(), content))
          .filter(mail -> !mail.messageId().isEmpty())
          .filter(mail ->
              waiting.keySet().stream().noneMatch(own -> own.messageId().equals(mail.messageId())))
          .ifPresent(mail -> waiting.put(mail, place));
    } catch (RuntimeException malformed) {
      // Whatever is wrong with one mail, the cursor has to get past it.
      log.warn(
          "skipping the mail in blob {}: {}",
          place.blob(),
          PlainText.line(String.valueOf(malformed.getMessage())));
    }
  }

  private void takeWholeSeries(Map<ListMail, WaitingMail> waiting, WatchState state)
      throws IOException {
    for (List<ListMail> mails : ListMail.wholeSeries(List.copyOf(waiting.keySet()))) {
      ListMail first = mails.getFirst();
      if (first.mayHaveCover() && !hasWaited(requireNonNull(waiting.get(first)), COVER_WAIT)) {
        continue;
      }
      ByteArrayOutputStream mbox = new ByteArrayOutputStream();
      for (ListMail mail : mails) {
        mbox.writeBytes(SEPARATOR);
        mbox.writeBytes(mail.content());
        mbox.write('\n');
        waiting.remove(mail);
      }
      // By the last patch alone, which is the same with or without a late cover letter.
      String key = WatchedSeries.keyOf(List.of(mails.getLast().messageId()));
      boolean prerequisites = mails.stream().anyMatch(ListMail::namesPrerequisites);
      state.add(
          new WatchedSeries(
              key, first.subject(), clock.millis(), Map.of(), prerequisites, null, null),
          mbox.toByteArray());
    }
  }

  private void forgetOld(Map<ListMail, WaitingMail> waiting) {
    for (Map.Entry<ListMail, WaitingMail> mail : List.copyOf(waiting.entrySet())) {
      if (hasWaited(mail.getValue(), GAP_WAIT)) {
        log.info("its series never became whole: {}", PlainText.line(mail.getKey().subject()));
        waiting.remove(mail.getKey());
      }
    }
  }

  private boolean hasWaited(WaitingMail mail, Duration time) {
    return clock.millis() - mail.seenMillis() >= time.toMillis();
  }
}
