package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import syzdiff.prog.error.UserException;

/** Picks the series out of a saved thread, which has replies and arrives in any order. */
final class MailThread {
  private record Mail(Message message, Subject subject) {}

  private MailThread() {}

  static List<Message> series(List<Message> messages) {
    Set<String> seen = new HashSet<>();
    List<Mail> mails = new ArrayList<>();
    for (Message message : messages) {
      if (message.messageId().isEmpty() || seen.add(message.messageId())) {
        mails.add(new Mail(message, Subject.parse(message.subject())));
      }
    }
    if (!mails.stream().allMatch(mail -> mail.subject().reply())) {
      mails.removeIf(mail -> mail.subject().reply());
    }
    // Unnumbered patches with unrelated titles are separate patches, whatever their versions.
    boolean numbered = mails.stream().allMatch(mail -> mail.subject().index() >= 0);
    if (numbered || mails.stream().map(mail -> mail.subject().title()).distinct().count() == 1) {
      int latest = mails.stream().mapToInt(mail -> mail.subject().version()).max().orElse(1);
      mails.removeIf(mail -> mail.subject().version() != latest);
    }
    if (numbered && mails.stream().map(mail -> mail.subject().total()).distinct().count() == 1) {
      sort(mails);
    }
    return mails.stream().map(Mail::message).toList();
  }

  private static void sort(List<Mail> mails) {
    mails.sort(Comparator.comparingInt(mail -> mail.subject().index()));
    for (int i = 1; i < mails.size(); i++) {
      Mail mail = mails.get(i);
      if (mail.subject().index() == mails.get(i - 1).subject().index()) {
        throw new UserException(
            "%s holds two mails numbered %d/%d. Pass each series with its own -patch, in order."
                .formatted(
                    mail.message().origin(), mail.subject().index(), mail.subject().total()));
      }
    }
  }
}
