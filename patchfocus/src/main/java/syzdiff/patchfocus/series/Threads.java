package syzdiff.patchfocus.series;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Which mail answers which, by their headers, and which was sent first. */
final class Threads {
  private final Map<String, SavedMail> byId = new HashMap<>();

  /** For each mail and each id, one mail that stands for its thread. */
  private final Map<Object, SavedMail> threads = new HashMap<>();

  private final Map<SavedMail, Integer> ranks = new HashMap<>();
  private final boolean dated;

  Threads(List<SavedMail> mails) {
    // Ids are nodes too, as two answers to a mail that was not saved are still of one thread.
    MutableGraph<Object> links = GraphBuilder.undirected().build();
    for (SavedMail mail : mails) {
      links.addNode(mail);
      for (String id : MailDecoder.ids(mail.message.messageId())) {
        byId.putIfAbsent(id, mail);
        links.putEdge(mail, id);
      }
      mail.message.ancestors().forEach(id -> links.putEdge(mail, id));
    }
    for (SavedMail mail : mails) {
      if (!threads.containsKey(mail)) {
        Graphs.reachableNodes(links, mail).forEach(node -> threads.put(node, mail));
      }
    }
    asSent(mails).forEach(mail -> ranks.put(mail, ranks.size()));
    dated = dated(mails);
  }

  /** By date where all patches have the date of their sending, and otherwise as given. */
  static List<SavedMail> asSent(List<SavedMail> mails) {
    return dated(mails)
        ? mails.stream().sorted(Comparator.comparing(Threads::date)).toList()
        : mails;
  }

  private static boolean dated(List<SavedMail> mails) {
    return mails.stream()
        .filter(mail -> !mail.reply && mail.hasDiff)
        .allMatch(mail -> mail.mailed() && mail.message.date().isPresent());
  }

  private static Instant date(SavedMail mail) {
    return mail.message.date().orElse(Instant.MAX);
  }

  /** The mail's position in {@link #asSent}. */
  int rank(SavedMail mail) {
    return Objects.requireNonNull(ranks.get(mail));
  }

  /** Whether the dates tell which of the two was sent first. */
  boolean datesDiffer(SavedMail first, SavedMail second) {
    return dated && !date(first).equals(date(second));
  }

  /** A value that is the same for all mails of a thread. */
  SavedMail thread(SavedMail mail) {
    return Objects.requireNonNull(threads.get(mail));
  }

  boolean together(SavedMail first, SavedMail second) {
    return thread(first).equals(thread(second));
  }

  /** The mail that this one answers directly, if it was saved. */
  Optional<SavedMail> parent(SavedMail mail) {
    return mail.message.ancestors().stream().findFirst().map(byId::get);
  }

  /** The nearest wanted mail that this one answers, directly or not. */
  Optional<SavedMail> ancestor(SavedMail mail, Predicate<SavedMail> wanted) {
    Set<SavedMail> seen = new HashSet<>(Set.of(mail));
    Optional<SavedMail> next = nearestSaved(mail);
    while (next.isPresent() && seen.add(next.get())) {
      if (wanted.test(next.get())) {
        return next;
      }
      next = nearestSaved(next.get());
    }
    return Optional.empty();
  }

  private Optional<SavedMail> nearestSaved(SavedMail mail) {
    return mail.message.ancestors().stream().map(byId::get).filter(Objects::nonNull).findFirst();
  }
}
