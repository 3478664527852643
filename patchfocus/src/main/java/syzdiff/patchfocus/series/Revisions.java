package syzdiff.patchfocus.series;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import com.google.common.graph.Traverser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.error.UserException;

/**
 * Tells the versions of one series from separate series, and keeps the newest patch for each place.
 * A higher version alone proves nothing: it must share a title with the older one, or answer it.
 */
final class Revisions {
  /** Titles with this share of their words in common may be one title, corrected. */
  private static final double SIMILAR_TITLES = 0.7;

  /** Each posting with a number, a version or an RFC tag is compared with all the others. */
  static final int MAX_COMPARED = 500;

  private final Threads threads;
  private final Selection selection;
  private final List<Posting> current = new ArrayList<>();
  private final List<Posting> rfcs = new ArrayList<>();

  /** For each mail that was taken, even if it is replaced by now, the posting that it went into. */
  private final Map<SavedMail, Posting> homes = new HashMap<>();

  private final ListMultimap<String, SavedMail> byTitle = ArrayListMultimap.create();
  private final Map<Posting, Posting> successors = new HashMap<>();

  private Revisions(Threads threads, Selection selection) {
    this.threads = threads;
    this.selection = selection;
  }

  /** Returns one posting for each series, and tells the selection of every mail that is in none. */
  static List<Posting> newest(List<Posting> postings, Threads threads, Selection selection) {
    if (postings.stream().filter(posting -> !isPlain(posting) || posting.lead.subject.rfc()).count()
        > MAX_COMPARED) {
      throw new UserException(
          "%s: more than the limit of %d series and versions. Pass only the series under review, or list the patches in a quilt series file."
              .formatted(postings.getFirst().lead.message.origin(), MAX_COMPARED));
    }
    Revisions revisions = new Revisions(threads, selection);
    revisions.oldestFirst(postings).forEach(revisions::add);
    return revisions.current;
  }

  private static boolean isPlain(Posting posting) {
    return !posting.lead.numbered() && posting.revision() == Subject.FIRST_REVISION;
  }

  private List<Posting> oldestFirst(List<Posting> postings) {
    // Versions often start again at 1 when a series stops being an RFC.
    Set<Posting> earlyRfcs =
        postings.stream()
            .filter(rfc -> rfc.lead.subject.rfc())
            .filter(rfc -> postings.stream().anyMatch(proper -> endsRfc(rfc, proper)))
            .collect(Collectors.toSet());
    List<Posting> sorted = new ArrayList<>(postings);
    sorted.sort(
        Comparator.comparing((Posting posting) -> !earlyRfcs.contains(posting))
            .thenComparingInt(Posting::revision)
            .thenComparing(posting -> posting.lead.reply)
            .thenComparingInt(posting -> threads.rank(posting.lead)));

    // An answer to v2 that names no version, or is someone else's, is not older than v2.
    Map<SavedMail, Posting> owners = new HashMap<>();
    postings.forEach(each -> each.places.values().forEach(mail -> owners.put(mail, each)));
    ListMultimap<Posting, Posting> waiting = ArrayListMultimap.create();
    Set<Posting> order = new LinkedHashSet<>();
    for (Posting posting : sorted) {
      SavedMail lead = posting.lead;
      Optional<Posting> awaited =
          threads
              .ancestor(lead, owners::containsKey)
              .filter(above -> lead.subject.revision() == 0 || !above.sender.equals(lead.sender))
              .map(owners::get)
              .filter(above -> !order.contains(above));
      if (awaited.isPresent()) {
        waiting.put(awaited.get(), posting);
      } else {
        Traverser.<Posting>forTree(waiting::get).breadthFirst(posting).forEach(order::add);
      }
    }
    // Mails that answer each other in a circle are still waiting.
    order.addAll(sorted);
    return List.copyOf(order);
  }

  private boolean endsRfc(Posting rfc, Posting proper) {
    return !proper.lead.subject.rfc()
        && threads.rank(proper.lead) > threads.rank(rfc.lead)
        && proper.lead.sender.equals(rfc.lead.sender)
        && !Collections.disjoint(rfc.titles, proper.titles);
  }

  private void add(Posting posting) {
    SavedMail lead = posting.lead;
    SavedMail answered = threads.ancestor(lead, homes::containsKey).orElse(null);
    Posting above = answered == null ? null : homeOf(answered);
    Stream<Posting> sameTitle =
        posting.titles.stream()
            .flatMap(title -> byTitle.get(title).reversed().stream().limit(MAX_COMPARED))
            .map(this::homeOf);
    Posting namesake =
        Stream.concat(Stream.ofNullable(above), sameTitle)
            .filter(older -> sameByTitle(older, posting))
            .findFirst()
            .orElse(null);
    boolean stranger =
        above != null
            && answered != null
            && lead.mailed()
            && !above.lead.sender.equals(lead.sender)
            && !answered.sender.equals(lead.sender);
    if (above != null && stranger && namesake == null && posting.revision() > above.revision()) {
      throw ambiguous(above, posting, "have different senders and titles, but may be one series");
    } else if (stranger && (namesake == null || !bumps(namesake, posting))) {
      leaveOut(posting, "it is someone else's answer to the series");
    } else if (namesake != null && posting.patches().isEmpty() && !bumps(namesake, posting)) {
      leaveOut(posting, "it repeats the cover letter");
    } else if (namesake != null) {
      revise(namesake, posting, answered);
    } else if (above != null && (retitles(above, posting) || resendsPlace(above, posting))) {
      revise(above, posting, answered);
    } else if (above != null && (lead.reply || (above.lead.numbered() && !lead.numbered()))) {
      leaveOut(posting, "it answers the series, but has no place in it");
    } else {
      addUnrelated(posting);
    }
  }

  private void addUnrelated(Posting posting) {
    // With no number and no version, it can only be the successor of an RFC.
    List<Posting> others =
        isPlain(posting)
            ? rfcs.stream().filter(rfc -> !successors.containsKey(rfc)).toList()
            : current;
    for (Posting older : others) {
      if (fillsGaps(older, posting)) {
        revise(older, posting, null);
        return;
      }
    }
    for (Posting older : others) {
      if (mayRevise(older, posting)) {
        throw ambiguous(older, posting, "change the same file, and may be versions of one patch");
      }
      if (claimsPlace(older, posting) || claimsPlace(posting, older)) {
        throw ambiguous(
            older, posting, "are numbered as one series, in which a number comes twice");
      }
    }
    current.add(posting);
    if (posting.lead.subject.rfc()) {
      rfcs.add(posting);
    }
    posting.places.values().forEach(mail -> settle(mail, posting));
  }

  private void settle(SavedMail mail, Posting home) {
    if (homes.put(mail, home) == null) {
      byTitle.put(mail.titleKey, mail);
    }
  }

  private Posting homeOf(SavedMail mail) {
    Posting home = Objects.requireNonNull(homes.get(mail));
    while (successors.containsKey(home)) {
      home = successors.get(home);
    }
    homes.put(mail, home);
    return home;
  }

  /** Whether the tags say that the second comes after the first. */
  private static boolean bumps(Posting older, Posting newer) {
    return newer.revision() > older.revision()
        || (older.lead.subject.rfc() && !newer.lead.subject.rfc());
  }

  /** Whether an answer with new titles is a new version. A small fix to an RFC is none. */
  private static boolean retitles(Posting older, Posting newer) {
    return newer.revision() > older.revision()
        || (bumps(older, newer) && (newer.lead.numbered() || !older.lead.numbered()));
  }

  private boolean sameByTitle(Posting older, Posting newer) {
    if (older.lead.message.kind() == Message.Kind.PLAIN
        || newer.lead.message.kind() == Message.Kind.PLAIN
        || Collections.disjoint(older.titles, newer.titles)) {
      return false;
    }
    if (bumps(older, newer) || newer.lead.subject.resend() || newer.lead.numbered()) {
      return true;
    }
    // Two commits may well have one title, such as "fix a typo".
    return newer.lead.mailed() && older.sharesFileWith(newer);
  }

  /** Whether it is one patch with a new title, sent in answer to the series that has its place. */
  private static boolean resendsPlace(Posting older, Posting newer) {
    SavedMail old = older.places.get(newer.lead.index());
    return newer.lone()
        && newer.total() > 1
        && newer.total() == older.total()
        && (old == null || !Collections.disjoint(old.files, newer.files));
  }

  private boolean fillsGaps(Posting older, Posting newer) {
    if (older.total() != newer.total()
        || !Collections.disjoint(older.places.keySet(), newer.places.keySet())) {
      return false;
    }
    boolean completes = older.patches().size() + newer.patches().size() == older.total();
    return threads.together(older.lead, newer.lead)
        || (older.lead.sender.equals(newer.lead.sender) && (completes || !newer.lead.handPicked));
  }

  /** Whether only the sender could say if the second replaces the first or goes on top of it. */
  private boolean mayRevise(Posting older, Posting newer) {
    boolean later = bumps(older, newer) && threads.rank(newer.lead) > threads.rank(older.lead);
    boolean samePlaces = newer.total() > 1 && newer.total() == older.total();
    if (!(later || samePlaces)
        || older.lead.message.kind() == Message.Kind.PLAIN
        || !older.lead.sender.equals(newer.lead.sender)
        || !older.sharesFileWith(newer)) {
      return false;
    }
    boolean picked =
        older.lone()
            && newer.lone()
            && ((older.lead.handPicked && newer.lead.handPicked) || older.total() != newer.total());
    return !picked || similar(older.lead.titleKey, newer.lead.titleKey);
  }

  private static boolean claimsPlace(Posting series, Posting patch) {
    return patch.lone()
        && !series.lone()
        && !patch.lead.handPicked
        && patch.total() > 1
        && patch.total() == series.total()
        && patch.revision() == series.revision()
        && patch.lead.sender.equals(series.lead.sender);
  }

  private static boolean similar(String first, String second) {
    Set<String> these = Set.copyOf(List.of(first.split(" ")));
    Set<String> those = Set.copyOf(List.of(second.split(" ")));
    return Sets.intersection(these, those).size()
        >= SIMILAR_TITLES * Math.max(these.size(), those.size());
  }

  private void revise(Posting older, Posting newer, @Nullable SavedMail answered) {
    checkOrder(older, newer);
    if (!newer.lead.numbered() && older.total() > 1) {
      Optional<Double> place = placeOf(older, newer, answered);
      if (place.isPresent()) {
        replace(older, place.get(), newer.lead);
        return;
      }
    }
    if (newer.total() == older.total() && older.patches().isEmpty() && newer.cover().isEmpty()) {
      // Only the cover letter lacks the version.
      older.cover().ifPresent(cover -> newer.put(0, cover));
      supersede(older, newer);
    } else if (newer.total() != older.total() || newer.complete()) {
      supersede(older, newer);
    } else if (sentWhole(older, newer)) {
      borrow(older, newer);
      supersede(older, newer);
    } else {
      newer.places.forEach((index, mail) -> replace(older, index, mail));
    }
  }

  private void checkOrder(Posting older, Posting newer) {
    List<String> these = older.lead.subject.branches();
    List<String> those = newer.lead.subject.branches();
    if (!these.equals(those) && (!bumps(older, newer) || !(these.isEmpty() || those.isEmpty()))) {
      throw ambiguous(older, newer, "are for different kernels");
    }
    if (bumps(older, newer) || threads.together(older.lead, newer.lead)) {
      return;
    }
    boolean sameCover =
        newer.cover().filter(cover -> older.titles.contains(cover.titleKey)).isPresent();
    boolean resend = newer.lead.subject.resend();
    if (!resend && !sameCover && !older.titles.containsAll(patchTitles(newer))) {
      if (!Collections.disjoint(older.titles, newer.titles)) {
        throw ambiguous(older, newer, "have the same version, and only some patches in common");
      }
    } else if (!resend && !threads.datesDiffer(older.lead, newer.lead) && !isCopy(older, newer)) {
      throw ambiguous(older, newer, "have the same version, and nothing says which is newer");
    }
  }

  private static boolean isCopy(Posting older, Posting newer) {
    return newer.places.entrySet().stream()
        .allMatch(place ->
            Optional.ofNullable(older.places.get(place.getKey()))
                .filter(mail ->
                    mail.message.body().strip().equals(place.getValue().message.body().strip()))
                .isPresent());
  }

  /** The place in a series that an unnumbered patch takes; empty if it replaces all of them. */
  private Optional<Double> placeOf(Posting older, Posting newer, @Nullable SavedMail answered) {
    SavedMail patch = newer.lead;
    List<Map.Entry<Double, SavedMail>> places = List.copyOf(older.places.entrySet());
    Optional<Map.Entry<Double, SavedMail>> named =
        places.reversed().stream()
            .filter(place -> place.getValue().titleKey.equals(patch.titleKey))
            .findFirst();
    if (named.isPresent() && named.get().getKey() == 0) {
      return Optional.empty();
    }
    List<Map.Entry<Double, SavedMail>> touched =
        places.stream()
            .filter(place -> place.getValue().hasDiff)
            .filter(place -> !Collections.disjoint(place.getValue().files, patch.files))
            .toList();
    boolean underPatch = answered != null && !answered.subject.cover();
    if (named.isPresent() && (underPatch || !bumps(older, newer))) {
      return Optional.of(named.get().getKey());
    }
    if (touched.size() == 1 && touched.getFirst().getValue().equals(answered)) {
      return Optional.of(touched.getFirst().getKey());
    }
    throw ambiguous(
        older, newer, "are versions of one series, but the second may replace one patch or all");
  }

  /** Whether the sender sent all of the new version, so that what it lacks was not saved. */
  private boolean sentWhole(Posting older, Posting newer) {
    return newer.cover().isPresent()
        || newer.patches().stream().anyMatch(mail -> newer.holdsParent(mail, threads))
        || (!newer.lead.message.ancestors().isEmpty() && !threads.together(older.lead, newer.lead));
  }

  /** The later patches may not apply without the ones that are lacking. */
  private static void borrow(Posting older, Posting newer) {
    Set<String> titles = patchTitles(newer);
    older.places.forEach((index, mail) -> {
      if (index > 0 && !newer.places.containsKey(index) && !titles.contains(mail.titleKey)) {
        newer.put(index, mail);
        newer.standIns.add(index);
      }
    });
  }

  private void supersede(Posting older, Posting newer) {
    Set<SavedMail> kept = Set.copyOf(newer.places.values());
    older.places.forEach((index, mail) -> {
      if (!kept.contains(mail)) {
        SavedMail successor =
            older.total() == newer.total()
                ? newer.places.getOrDefault(index, newer.lead)
                : newer.lead;
        selection.leaveOut(mail, "it is replaced by " + successor.quoted());
      }
    });
    newer.supersedes = true;
    newer.first = older.first;
    newer.titles.addAll(older.titles);
    current.set(current.indexOf(older), newer);
    successors.put(older, newer);
    if (newer.lead.subject.rfc()) {
      rfcs.add(newer);
    }
    kept.forEach(mail -> settle(mail, newer));
  }

  private void replace(Posting series, double index, SavedMail patch) {
    SavedMail old = series.places.get(index);
    if (old != null) {
      selection.leaveOut(old, "it is replaced by " + patch.quoted());
    }
    if (old == null || !old.titleKey.equals(patch.titleKey)) {
      // The patch has moved, and whatever took its old place was not saved.
      for (SavedMail moved : series.patches()) {
        if (moved.titleKey.equals(patch.titleKey)
            && Posting.revision(moved) < Posting.revision(patch)) {
          series.places.values().remove(moved);
          series.supersedes = true;
          selection.leaveOut(moved, "it is replaced by " + patch.quoted());
        }
      }
    }
    series.put(index, patch);
    series.standIns.remove(index);
    settle(patch, series);
  }

  private void leaveOut(Posting posting, String why) {
    posting.places.values().forEach(mail -> selection.leaveOut(mail, why));
  }

  private static Set<String> patchTitles(Posting posting) {
    return posting.patches().stream().map(mail -> mail.titleKey).collect(Collectors.toSet());
  }

  private static UserException ambiguous(Posting first, Posting second, String why) {
    return MailThread.ambiguous(first.lead, second.lead, why);
  }
}
