package syzdiff.patchfocus.series;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import syzdiff.prog.api.Internal;

/** A patch or a cover letter as a list delivers it: alone, and in no fixed order. */
@Internal
public final class ListMail {
  private final SavedMail saved;
  private final byte[] content;

  private ListMail(SavedMail saved, byte[] content) {
    this.saved = saved;
    this.content = content;
  }

  /**
   * Reads one mail, which has no mbox separator. Empty for a reply, and for any other mail that is
   * not sent as a patch.
   *
   * @throws syzdiff.prog.error.UserException if it is malformed
   */
  public static Optional<ListMail> parse(String name, byte[] content) {
    Message message =
        MailDecoder.decode(Message.Kind.MAIL, name, name, 1, new String(content, ISO_8859_1));
    Subject subject = Subject.parse(message.subject());
    if (subject.reply() || !subject.tagged()) {
      return Optional.empty();
    }
    return Optional.of(new SavedMail(message, false))
        .filter(mail -> mail.hasDiff || subject.cover())
        .map(mail -> new ListMail(mail, content));
  }

  /** The series that have all their patches among these mails, each in its own order. */
  public static List<List<ListMail>> wholeSeries(List<ListMail> mails) {
    Map<SavedMail, ListMail> owners = new LinkedHashMap<>();
    mails.forEach(mail -> owners.put(mail.saved, mail));
    Threads threads = new Threads(List.copyOf(owners.keySet()));
    List<Posting> postings = new ArrayList<>();
    List<SavedMail> unthreaded = new ArrayList<>();
    // Thread by thread, so that a gap is never filled from the sender's other series.
    for (List<SavedMail> thread : groups(owners.keySet(), threads::thread)) {
      if (thread.size() == 1 && thread.getFirst().message.ancestors().isEmpty()) {
        unthreaded.addAll(thread);
      } else {
        postings.addAll(Posting.group(thread, threads));
      }
    }
    groups(unthreaded, mail -> mail.sender)
        .forEach(own -> postings.addAll(Posting.group(own, threads)));
    return postings.stream()
        .filter(Posting::complete)
        .map(posting ->
            posting.places.values().stream()
                .map(mail -> Objects.requireNonNull(owners.get(mail)))
                .toList())
        .toList();
  }

  private static Collection<List<SavedMail>> groups(
      Collection<SavedMail> mails, Function<SavedMail, Object> key) {
    return mails.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  /** Whether it is a numbered patch that answers a mail, which may be its cover letter. */
  public boolean mayHaveCover() {
    return saved.numbered() && !saved.subject.cover() && !saved.message.ancestors().isEmpty();
  }

  /** Whether it names patches that have to be applied before its series. */
  public boolean namesPrerequisites() {
    return Selection.PREREQUISITE.matcher(saved.message.body()).find();
  }

  public String subject() {
    return saved.message.subject();
  }

  /** With its angle brackets; empty if it has none. */
  public String messageId() {
    return saved.message.messageId();
  }

  /** The mail as it came. */
  public byte[] content() {
    return content;
  }
}
