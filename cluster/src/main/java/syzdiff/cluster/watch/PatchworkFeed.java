package syzdiff.cluster.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.net.UrlEscapers;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.report.PatchworkApi;
import syzdiff.app.report.PatchworkException;
import syzdiff.patchfocus.series.ListMail;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/** Follows the {@code series-completed} events of one Patchwork project. */
@Internal
public final class PatchworkFeed implements Feed {
  private static final Logger log = LoggerFactory.getLogger(PatchworkFeed.class);

  /** An event is dated before its transaction ends, so it can appear behind a later one. */
  private static final Duration OVERLAP = Duration.ofMinutes(10);

  /** Patchwork's times are in UTC, and most servers write and expect no zone. */
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ISO_DATE_TIME.withZone(ZoneOffset.UTC);

  private final PatchworkApi api;
  private final String project;
  private final Duration backlog;
  private final InstantSource clock;

  /**
   * All times are in milliseconds since 1970.
   *
   * @param since the date from which events are asked for
   * @param seen the date of each event since then, by its id
   * @param waiting by its id, when each series that is still to be taken was first seen
   */
  record EventCursor(long since, Map<Long, Long> seen, Map<Long, Long> waiting) {}

  /**
   * @param project its link name or its number
   * @param backlog how far back a first poll looks
   */
  public PatchworkFeed(PatchworkApi api, String project, Duration backlog, InstantSource clock) {
    this.api = api;
    this.project = project;
    this.backlog = backlog;
    this.clock = clock;
  }

  /** Fails if there is no such project, whose events would just be an empty list for ever. */
  public void verifyProject() throws InterruptedException {
    try {
      api.get("projects/" + UrlEscapers.urlPathSegmentEscaper().escape(project) + "/");
    } catch (PatchworkException e) {
      if (!e.isNotFound()) {
        throw e;
      }
      throw new UserException(
          "%s has no project \"%s\". Give -project the name that is in the project's URL."
              .formatted(api.root(), project),
          e);
    }
  }

  @Override
  public void poll(WatchState state) throws IOException, InterruptedException {
    Optional<EventCursor> stored = state.cursor(EventCursor.class);
    EventCursor cursor =
        stored.orElseGet(
            () -> new EventCursor(clock.millis() - backlog.toMillis(), Map.of(), Map.of()));
    if (stored.isEmpty()) {
      state.saveCursor(cursor);
    }
    cursor = withNewEvents(cursor);
    Map<Long, Long> waiting = new LinkedHashMap<>(cursor.waiting());
    List<PatchworkException> failures = new ArrayList<>();
    for (Map.Entry<Long, Long> series : cursor.waiting().entrySet()) {
      Duration waited = Duration.ofMillis(clock.millis() - series.getValue());
      boolean taken = false;
      try {
        taken = take(series.getKey(), waited, state);
      } catch (PatchworkException e) {
        failures.add(e);
      }
      if (taken) {
        waiting.remove(series.getKey());
      } else if (waited.compareTo(GAP_WAIT) > 0) {
        log.warn("giving up on Patchwork's series {}", series.getKey());
        waiting.remove(series.getKey());
      }
    }
    state.saveCursor(new EventCursor(cursor.since(), cursor.seen(), waiting));
    if (!failures.isEmpty()) {
      throw failures.getFirst();
    }
  }

  private EventCursor withNewEvents(EventCursor cursor) throws InterruptedException {
    Map<Long, Long> seen = new HashMap<>(cursor.seen());
    Map<Long, Long> waiting = new LinkedHashMap<>(cursor.waiting());
    long since = cursor.since();
    // Oldest first, so that an event that comes meanwhile does not shift the pages.
    String query =
        "events/?category=series-completed&order=date&project=%s&since=%s"
            .formatted(
                UrlEscapers.urlFormParameterEscaper().escape(project),
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                    Instant.ofEpochMilli(since).atOffset(ZoneOffset.UTC)));
    for (JsonNode event : api.list(query)) {
      long date = ZonedDateTime.parse(event.path("date").asText(), TIME).toInstant().toEpochMilli();
      JsonNode series = event.at("/payload/series/id");
      if (seen.put(event.path("id").asLong(), date) == null && series.isNumber()) {
        waiting.putIfAbsent(series.asLong(), clock.millis());
      }
      since = Math.max(since, date - OVERLAP.toMillis());
    }
    long oldest = since;
    seen.values().removeIf(date -> date < oldest);
    return new EventCursor(since, seen, waiting);
  }

  /** Returns false if the series has to wait. */
  private boolean take(long id, Duration waited, WatchState state)
      throws IOException, InterruptedException {
    JsonNode series;
    try {
      series = api.get("series/" + id + "/");
    } catch (PatchworkException e) {
      if (e.isNotFound()) {
        return true;
      }
      throw e;
    }
    // The event is written just before the last patch is.
    if (!series.path("received_all").asBoolean()) {
      return false;
    }
    // The mbox of a series lacks its cover letter.
    JsonNode cover = series.at("/cover_letter/mbox");
    List<byte[]> mails = new ArrayList<>();
    if (cover.isTextual()) {
      mails.add(api.download(cover.asText()));
    }
    Map<String, Long> patchIds = new LinkedHashMap<>();
    for (JsonNode patch : series.path("patches")) {
      patchIds.put(patch.path("msgid").asText(), patch.path("id").asLong());
    }
    mails.add(api.download(series.path("mbox").asText()));
    Optional<ListMail> first = firstMail(mails.getFirst());
    if (first.filter(ListMail::mayHaveCover).isPresent() && waited.compareTo(COVER_WAIT) < 0) {
      return false;
    }
    state.add(
        new WatchedSeries(
            WatchedSeries.keyOf(List.copyOf(patchIds.keySet())),
            first.map(ListMail::subject).orElse(series.path("name").asText()),
            clock.millis(),
            patchIds,
            first.filter(ListMail::namesPrerequisites).isPresent(),
            null,
            null),
        mails.stream().reduce((a, b) -> Bytes.concat(a, "\n".getBytes(UTF_8), b)).orElseThrow());
    return true;
  }

  /** Its body runs to the end of the mbox. A mail that cannot be read is reported later. */
  private static Optional<ListMail> firstMail(byte[] mbox) {
    int separator = Bytes.indexOf(mbox, (byte) '\n');
    try {
      return ListMail.parse("mbox", Arrays.copyOfRange(mbox, separator + 1, mbox.length));
    } catch (UserException malformed) {
      return Optional.empty();
    }
  }
}
