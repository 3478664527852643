package syzdiff.patchfocus.series;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A message as the choice of a series sees it. Two are equal only if they are the same one. */
final class SavedMail {
  private static final int MAX_QUOTED_SUBJECT = 150;

  /** With the subject and the diff that are the patch's own. */
  final Message message;

  final Subject subject;

  /** Whether the mail's own subject is a reply's, even if a patch in it has another. */
  final boolean reply;

  final boolean hasDiff;
  final boolean showsOtherDiff;
  final Set<String> files;
  final List<String> unshownFiles;
  final String sender;
  final String titleKey;

  /** Whether it is one file of a folder, so that someone chose it and its place there. */
  final boolean handPicked;

  SavedMail(Message saved, boolean handPicked) {
    MessageBody body = new MessageBody(saved);
    boolean plain = saved.kind() == Message.Kind.PLAIN;
    Subject outer = plain ? Subject.plain(saved.subject()) : Subject.parse(saved.subject());
    Optional<String> own = outer.tagged() ? Optional.empty() : body.ownSubject();
    this.message = saved.with(own.orElse(saved.subject()), body.changedText().orElse(saved.body()));
    this.subject = own.map(Subject::parse).orElse(outer);
    this.reply = outer.reply();
    this.hasDiff = body.hasDiff() && !subject.cover();
    this.showsOtherDiff = body.showsOtherDiff() || (body.hasDiff() && subject.cover());
    this.files = body.files();
    this.unshownFiles = body.unshownFiles();
    String author = saved.author();
    this.sender = Ascii.toLowerCase(author.substring(author.lastIndexOf('<') + 1)).replace(">", "");
    this.titleKey = subject.titleKey();
    this.handPicked = handPicked;
  }

  /** A patch that has no number is the first of one. */
  double index() {
    return subject.place().map(Subject.Place::index).orElse(1.0);
  }

  int total() {
    return subject.place().map(Subject.Place::total).orElse(1);
  }

  boolean numbered() {
    return subject.place().isPresent();
  }

  /** Whether it went through mail, and is not git's own output. */
  boolean mailed() {
    return message.kind() == Message.Kind.MAIL;
  }

  /** Its subject in quotes, for a notice. */
  String quoted() {
    return '"' + Ascii.truncate(message.subject(), MAX_QUOTED_SUBJECT, "...") + '"';
  }
}
