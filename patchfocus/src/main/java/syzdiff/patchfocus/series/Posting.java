package syzdiff.patchfocus.series;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The mails that were sent together as one version of a series, each in its place. */
final class Posting {
  /** The cover letter, or else the patch with the lowest number. Its tags are the posting's. */
  final SavedMail lead;

  /** By index; the cover letter is at 0. */
  final NavigableMap<Double, SavedMail> places = new TreeMap<>();

  /** Of all mails that it has held, and that the versions before it held. */
  final Set<String> titles = new HashSet<>();

  final Set<String> files = new HashSet<>();

  /** Places that hold an older version's patch, only because this version's was not saved. */
  final Set<Double> standIns = new TreeSet<>();

  /** Whether it took the place of an older version. */
  boolean supersedes;

  /** The lead of the oldest version, which gives the series its turn among others. */
  SavedMail first;

  Posting(SavedMail lead) {
    this.lead = lead;
    this.first = lead;
    put(lead.index(), lead);
  }

  /** Sorts cover letters and patches into postings. */
  static List<Posting> group(List<SavedMail> mails, Threads threads) {
    List<Posting> postings = new ArrayList<>();
    // The mails come by index, so only postings that began at a lower one can have room.
    int begun = 0;
    double index = -1;
    Comparator<SavedMail> order =
        Comparator.comparingDouble(SavedMail::index).thenComparingInt(threads::rank);
    for (SavedMail mail : mails.stream().sorted(order).toList()) {
      if (mail.index() != index) {
        index = mail.index();
        begun = postings.size();
      }
      Optional<Posting> home =
          !mail.numbered()
              ? Optional.empty()
              : postings.subList(0, begun).stream()
                  .filter(posting -> posting.hasRoomFor(mail, threads))
                  .min(
                      Comparator.comparing((Posting posting) -> !posting.holdsParent(mail, threads))
                          .thenComparing(posting -> !threads.together(posting.lead, mail))
                          .thenComparing(posting -> posting.revision() != revision(mail))
                          .thenComparing(posting -> !posting.lead.sender.equals(mail.sender))
                          .thenComparing(posting -> threads.rank(posting.lead) > threads.rank(mail))
                          .thenComparing(posting ->
                              Math.abs(threads.rank(posting.lead) - threads.rank(mail))));
      home.ifPresentOrElse(
          posting -> posting.put(mail.index(), mail), () -> postings.add(new Posting(mail)));
    }
    return postings;
  }

  private boolean hasRoomFor(SavedMail mail, Threads threads) {
    if (!lead.numbered() || total() != mail.total() || places.containsKey(mail.index())) {
      return false;
    }
    List<String> branches = mail.subject.branches();
    if (!branches.isEmpty()
        && !lead.subject.branches().isEmpty()
        && !branches.equals(lead.subject.branches())) {
      return false;
    }
    boolean unthreaded = mail.message.ancestors().isEmpty();
    if (revision() == revision(mail)) {
      return unthreaded || threads.together(lead, mail) || lead.sender.equals(mail.sender);
    }
    // Some senders write the version on the cover letter alone.
    boolean follows =
        cover().isPresent()
            && threads.rank(lead) < threads.rank(mail)
            && (unthreaded || (threads.together(lead, mail) && threads.datesDiffer(lead, mail)));
    return mail.subject.revision() == 0 && (follows || holdsParent(mail, threads));
  }

  boolean holdsParent(SavedMail mail, Threads threads) {
    return threads
        .parent(mail)
        .filter(parent -> parent.equals(places.get(parent.index())))
        .isPresent();
  }

  void put(double index, SavedMail mail) {
    places.put(index, mail);
    titles.add(mail.titleKey);
    if (mail.hasDiff) {
      files.addAll(mail.files);
    }
  }

  Optional<SavedMail> cover() {
    return Optional.ofNullable(places.get(0.0));
  }

  List<SavedMail> patches() {
    return List.copyOf(places.tailMap(0.0, false).values());
  }

  int total() {
    return lead.total();
  }

  int revision() {
    return revision(lead);
  }

  static int revision(SavedMail mail) {
    return Math.max(mail.subject.revision(), Subject.FIRST_REVISION);
  }

  boolean complete() {
    return places.subMap(1.0, true, (double) total(), true).keySet().stream()
            .filter(index -> index == Math.rint(index))
            .count()
        == total();
  }

  /** One patch and nothing else, which someone may well have picked from its series. */
  boolean lone() {
    return places.size() == 1 && cover().isEmpty() && !supersedes;
  }

  boolean sharesFileWith(Posting other) {
    return !Collections.disjoint(files, other.files);
  }
}
