package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.prog.error.UserException;

/** Collects what is taken from the inputs and what is left out, and makes the series of it. */
final class Selection {
  /** Of each kind of notice. A stable review series has a thousand patches. */
  private static final int MAX_LISTED = 30;

  private static final Pattern BASE_COMMIT =
      Pattern.compile("^base-commit: ([0-9a-f]{7,64})\\b", Pattern.MULTILINE);
  static final Pattern PREREQUISITE =
      Pattern.compile("^prerequisite-(patch|message|change)-id: ", Pattern.MULTILINE);

  /** A source file, a build file or a folder, as against what a build or an editor leaves. */
  private static final Pattern SOURCE_NAME =
      Pattern.compile(
          ".*/(?!(vmlinux|tags|TAGS|generated)$)"
              + "([^./]+|[^./][^/]*(?<!\\.mod)\\.(c|h|S|rs|tbl)|(Kconfig|Makefile)\\.(?!orig|rej)\\w+)(?<!~)");

  /** Cover letters and patches, in order. */
  private final List<SavedMail> taken = new ArrayList<>();

  /** Mails with no diff that are not replies, such as a cover letter with no number. */
  private final List<SavedMail> texts = new ArrayList<>();

  private final List<Numbering> numberings = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();
  private final List<String> remarks = new ArrayList<>();
  private final List<String> missing = new ArrayList<>();
  private final List<String> carriedNotices = new ArrayList<>();
  private int replies;

  /** Takes the series of one input; {@code mails} are theirs, in the order in which they apply. */
  void take(List<Posting> series, List<SavedMail> mails) {
    taken.addAll(mails);
    List<Numbering> earlier = List.copyOf(numberings);
    for (Posting posting : series) {
      if (posting.lead.numbered()) {
        earlier.stream()
            .filter(numbering -> numbering.continuesWith(posting))
            .findFirst()
            .ifPresentOrElse(
                numbering -> numbering.add(posting), () -> numberings.add(new Numbering(posting)));
      }
    }
  }

  /** A quilt list is the series, whatever numbers its patches once had. */
  void takeListed(List<SavedMail> mails, QuiltList list) {
    List<SavedMail> listed = new ArrayList<>();
    for (SavedMail mail : mails) {
      if (mail.hasDiff || mail.subject.cover()) {
        listed.add(mail);
      } else if (list.notices().isEmpty() && !mail.equals(mails.getFirst())) {
        skipText(mail, false);
      } else {
        texts.add(mail);
      }
    }
    taken.addAll(listed);
    carriedNotices.addAll(list.notices());
    missing.addAll(list.missing());
    for (Posting posting : Posting.group(listed, new Threads(listed))) {
      List<String> absent = new Numbering(posting).missing();
      if (!absent.isEmpty() && list.notices().isEmpty()) {
        remarks.add(
            "The series file lists %s without %s.".formatted(posting.lead.quoted(), list(absent)));
      }
    }
  }

  void leaveOut(SavedMail mail, String why) {
    leftOut.add("Left out %s: %s.".formatted(mail.quoted(), why));
  }

  /** Leaves out a message that has no patch. */
  void skipText(SavedMail mail, boolean reply) {
    if (reply) {
      replies++;
    } else {
      texts.add(mail);
      leaveOut(mail, mail.showsOtherDiff ? "its only diff is an interdiff" : "it holds no diff");
    }
  }

  void skipFiles(List<String> names) {
    if (!names.isEmpty()) {
      leftOut.add("Left out files that are not named as patches or mails: " + list(names) + ".");
    }
  }

  Series series(String origin) {
    List<Patch> patches = new ArrayList<>();
    List<String> took = new ArrayList<>();
    Message first = null;
    for (SavedMail mail : taken) {
      Message message = mail.message;
      byte[] diff = mail.hasDiff ? DiffNormaliser.normalise(message) : new byte[0];
      List<FileChange> files = DiffParser.parse(message.origin(), diff);
      if (!files.isEmpty()) {
        patches.add(
            new Patch(
                message.subject(),
                message.author(),
                message.messageId(),
                diff,
                files,
                Trailers.behaviourChanges(message.body()),
                message.recipients()));
        took.add("Took " + mail.quoted() + ".");
      } else if (mail.hasDiff) {
        throw new UserException(
            "%s: malformed patch: the diff in %s has no hunks."
                .formatted(message.origin(), mail.quoted()));
      }
      if (mail.showsOtherDiff) {
        leftOut.add("Left out a diff that %s only shows.".formatted(mail.quoted()));
      }
      first = first == null ? message : first;
    }
    noteGaps();
    noteUnshownFiles();
    if (first == null || patches.isEmpty()) {
      throw new UserException(
          Stream.concat(
                  Stream.of(
                      origin
                          + ": the patch has no hunks. Pass the output of git diff, git format-patch"
                          + " or diff -u, or an mbox or folder of them."),
                  notices(List.of()).stream())
              .collect(Collectors.joining("\n  ")));
    }
    if (bodies().anyMatch(body -> PREREQUISITE.matcher(body).find())) {
      remarks.add("The series names prerequisite patches. The base kernel must have them.");
    }
    Series series =
        new Series(
            patches,
            first.subject(),
            first.author(),
            first.messageId(),
            baseCommit(),
            notices(took),
            missing);
    // A series that is too much to follow is refused now, not after its kernels are built.
    LineTracker.follow(series.changes());
    return series;
  }

  private void noteGaps() {
    for (Numbering numbering : numberings) {
      List<String> absent = numbering.missing();
      String lead = numbering.lead.quoted();
      if (!absent.isEmpty() && numbering.lone()) {
        remarks.add(
            "%s is reviewed without the rest of its series: %s.".formatted(lead, list(absent)));
      } else if (!absent.isEmpty()) {
        missing.addAll(absent);
        remarks.add(
            "The series %s lacks %s, so it cannot be clean. Save the whole thread."
                .formatted(lead, list(absent)));
      }
    }
  }

  private void noteUnshownFiles() {
    List<String> files =
        Stream.concat(taken.stream(), texts.stream())
            .flatMap(mail -> mail.unshownFiles.stream())
            .toList();
    if (!files.isEmpty()) {
      files.stream()
          .filter(file -> SOURCE_NAME.matcher(file).matches())
          .limit(MAX_LISTED)
          .forEach(missing::add);
      remarks.add(
          "The diff names files whose changes it does not hold: %s. Make it with diff -urN or git diff."
              .formatted(list(files)));
    }
  }

  /** One patch that is all of its input needs no word. */
  private List<String> notices(List<String> took) {
    List<String> notices = new ArrayList<>(carriedNotices);
    if (notices.isEmpty() && (took.size() > 1 || !leftOut.isEmpty() || replies > 0)) {
      notices.addAll(capped(took, "Took %d more patches."));
    }
    notices.addAll(capped(leftOut, "Left out %d more."));
    if (replies > 0) {
      notices.add(
          "Left out %d %s with no diff.".formatted(replies, replies == 1 ? "reply" : "replies"));
    }
    notices.addAll(capped(remarks, "There are %d more such notices."));
    return notices;
  }

  private Optional<String> baseCommit() {
    return bodies()
        .flatMap(body -> BASE_COMMIT.matcher(body).results())
        .map(match -> match.group(1))
        .findFirst();
  }

  private Stream<String> bodies() {
    return Stream.concat(taken.stream(), texts.stream()).map(mail -> mail.message.body());
  }

  private static List<String> capped(List<String> notices, String more) {
    return notices.size() <= MAX_LISTED
        ? notices
        : Stream.concat(
                notices.stream().limit(MAX_LISTED),
                Stream.of(more.formatted(notices.size() - MAX_LISTED)))
            .toList();
  }

  private static String list(List<String> items) {
    return String.join(", ", capped(items, "and %d more"));
  }
}
