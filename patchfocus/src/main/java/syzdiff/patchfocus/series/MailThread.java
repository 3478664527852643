package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import syzdiff.prog.error.UserException;

/** Picks the patches out of one input, which may have replies and old versions, in any order. */
final class MailThread {
  private final List<SavedMail> mails;
  private final Threads threads;
  private final Selection selection;

  private MailThread(List<SavedMail> mails, Selection selection) {
    this.mails = mails;
    this.threads = new Threads(mails);
    this.selection = selection;
  }

  static void choose(List<SavedMail> saved, Selection selection) {
    // A mail that went to two lists is saved twice.
    Set<List<Object>> seen = new HashSet<>();
    List<SavedMail> mails =
        saved.stream()
            .filter(mail ->
                mail.message.messageId().isEmpty()
                    || seen.add(List.of(mail.message.messageId(), mail.titleKey, mail.index())))
            .toList();
    new MailThread(mails, selection).choose();
  }

  static UserException ambiguous(SavedMail first, SavedMail second, String why) {
    return new UserException(
        ("%s: cannot tell which patches to review: %s and %s %s. Pass only those that you mean;"
                + " to apply both, pass each with its own -patch, in order.")
            .formatted(second.message.origin(), first.quoted(), second.quoted(), why));
  }

  private void choose() {
    List<Posting> series =
        Revisions.newest(Posting.group(candidates(), threads), threads, selection);
    selection.take(series, inOrder(series));
  }

  /** The patches and cover letters. */
  private List<SavedMail> candidates() {
    List<SavedMail> proper =
        mails.stream()
            .filter(mail -> !mail.reply && mail.subject.tagged())
            .filter(mail -> mail.hasDiff || mail.subject.cover())
            .toList();
    Set<SavedMail> patchThreads = proper.stream().map(threads::thread).collect(Collectors.toSet());
    Set<String> titles = proper.stream().map(mail -> mail.titleKey).collect(Collectors.toSet());
    Map<SavedMail, SavedMail> untagged = new HashMap<>();
    List<SavedMail> candidates = new ArrayList<>();
    for (SavedMail mail : mails) {
      boolean aboutPatch =
          patchThreads.contains(threads.thread(mail))
              || (mail.reply
                  && (titles.contains(mail.titleKey) || (!mail.handPicked && !proper.isEmpty())));
      if (!mail.hasDiff && (mail.reply || !mail.subject.cover())) {
        selection.skipText(mail, mail.reply || (aboutPatch && !mail.subject.tagged()));
      } else if (mail.subject.tagged() || (!mail.mailed() && !mail.reply)) {
        candidates.add(mail);
      } else if (aboutPatch) {
        selection.leaveOut(
            mail,
            mail.reply ? "it is a reply" : "it is in a patch's thread, but not sent as a patch");
      } else {
        SavedMail rival = untagged.put(threads.thread(mail), mail);
        if (rival != null) {
          throw ambiguous(rival, mail, "each hold a diff, and neither is sent as a patch");
        }
        candidates.add(mail);
      }
    }
    return candidates;
  }

  /** Each series is in its own order. Between series, the order of the input holds. */
  private List<SavedMail> inOrder(List<Posting> series) {
    Map<SavedMail, Integer> positions = new HashMap<>();
    mails.forEach(mail -> positions.put(mail, positions.size()));
    ToIntFunction<SavedMail> position = mail -> Objects.requireNonNull(positions.get(mail));
    if (mails.stream().allMatch(mail -> mail.handPicked)) {
      // Someone may have put another patch between two of a series.
      Map<Integer, SavedMail> slots = new TreeMap<>();
      for (Posting posting : series) {
        List<SavedMail> own = List.copyOf(posting.places.values());
        int[] free = own.stream().mapToInt(position).sorted().toArray();
        for (int i = 0; i < free.length; i++) {
          slots.put(free[i], own.get(i));
        }
      }
      return List.copyOf(slots.values());
    }
    // An archive may list a thread with its newest mail first.
    boolean oneThread = mails.stream().map(threads::thread).distinct().count() == 1;
    ToIntFunction<SavedMail> order = oneThread ? threads::rank : position;
    return series.stream()
        .sorted(Comparator.comparingInt(posting -> order.applyAsInt(posting.first)))
        .flatMap(posting -> posting.places.values().stream())
        .toList();
  }
}
