package syzdiff.repro.behaviour;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The refusals of base that the patched kernel has been seen to drop. An input that gets past such
 * a check can fail in many ways further on, and each of those is the same change. Thread-safe.
 */
final class Acceptances {
  private record Place(String callName, String function) {}

  private record DroppedRefusal(Place place, int errno) {}

  private final Set<DroppedRefusal> seen = ConcurrentHashMap.newKeySet();
  private final Set<Place> confirmed = ConcurrentHashMap.newKeySet();

  void sighted(Difference difference) {
    if (difference.newlyAccepted()) {
      places(difference)
          .forEach(place -> seen.add(new DroppedRefusal(place, difference.base().errno())));
    }
  }

  void confirmed(Difference difference) {
    if (difference.newlyAccepted()) {
      sighted(difference);
      confirmed.addAll(places(difference));
    }
  }

  /** Whether it needs no check: it is a use of a new interface, or an example is confirmed. */
  boolean explains(Difference difference) {
    if (difference.base().lacksInterface()) {
      return difference.newlyAccepted() || follows(difference);
    }
    return (difference.newlyAccepted() || follows(difference))
        && places(difference).stream().anyMatch(confirmed::contains);
  }

  /** Whether it is, or may well follow from, something that base refuses and the patch allows. */
  boolean mayExplain(Difference difference) {
    return difference.newlyAccepted() || difference.base().lacksInterface() || follows(difference);
  }

  private boolean follows(Difference difference) {
    return places(difference).stream()
        .anyMatch(place -> seen.contains(new DroppedRefusal(place, difference.base().errno())));
  }

  private static List<Place> places(Difference difference) {
    return difference.functions().stream()
        .map(name -> new Place(difference.callName(), name))
        .toList();
  }
}
