package syzdiff.kernel.context;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Counts a context's incidents, in bounded memory. Thread-safe. */
final class Incidents {
  static final int MAX_DETAILS = 32;
  static final String OTHERS = "others";
  private static final int MAX_DETAIL_LENGTH = 200;

  private final Map<Incident.Kind, Multiset<String>> counts = new EnumMap<>(Incident.Kind.class);

  /** Beyond {@link #MAX_DETAILS} of one kind, new details are counted together. */
  synchronized void add(Incident.Kind kind, String detail) {
    Multiset<String> details = counts.computeIfAbsent(kind, unused -> LinkedHashMultiset.create());
    String brief = Ascii.truncate(detail, MAX_DETAIL_LENGTH, "...");
    boolean fits = details.contains(brief) || details.elementSet().size() < MAX_DETAILS;
    details.add(fits ? brief : OTHERS);
  }

  synchronized void clear() {
    counts.clear();
  }

  synchronized List<Incident> list() {
    return counts.entrySet().stream()
        .flatMap(kind ->
            kind.getValue().entrySet().stream()
                .map(each ->
                    new Incident(
                        kind.getKey(), requireNonNull(each.getElement()), each.getCount())))
        .toList();
  }
}
