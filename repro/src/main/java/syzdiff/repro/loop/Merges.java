package syzdiff.repro.loop;

import java.util.List;
import java.util.Optional;
import syzdiff.repro.finding.Side;

/**
 * Files a title under the accused case that its programs reproduce, for as long as the accusation
 * stands. Guarded by a {@link Casebook}.
 */
final class Merges {
  private final Cases cases;

  Merges(Cases cases) {
    this.cases = cases;
  }

  /** The accused case that has this title, as its own or as a merged one. */
  Optional<Case> hostOf(String title) {
    return cases.all().stream()
        .filter(Case::isAccused)
        .filter(
            host -> host.title.equals(title) || host.draft.build().otherTitles().contains(title))
        .findFirst();
  }

  /** Makes a case part of the accused one that has the other title, and says whether it could. */
  boolean merge(String title, String reproducedTitle) {
    Case guest = cases.find(title).orElse(null);
    Case host = hostOf(reproducedTitle).orElse(null);
    if (guest == null
        || host == null
        || guest == host
        || guest.mergedInto != null
        || guest.facts.seenOnBase()
        || guest.facts.outcome().kind().concludes()) {
      return false;
    }
    guest.mergedInto = host;
    host.draft
        .seenBy(guest.draft.build().firstSeenSeconds())
        .addCrashes(Side.PATCHED, guest.crashes(Side.PATCHED))
        .addTitles(List.of(title));
    cases.publish(host);
    cases.publish(guest);
    return true;
  }

  /** Gives back the cases that were merged on the strength of a withdrawn accusation. */
  List<Case> undo(Case host) {
    List<Case> guests = cases.all().stream().filter(guest -> guest.mergedInto == host).toList();
    for (Case guest : guests) {
      guest.mergedInto = null;
      host.draft
          .addCrashes(Side.PATCHED, -guest.crashes(Side.PATCHED))
          .removeTitles(List.of(guest.title));
      cases.publish(guest);
    }
    return guests;
  }
}
