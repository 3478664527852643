package syzdiff.app.evidence;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/**
 * Which checks ran, and so which kinds of bug a run could not see.
 *
 * @param ran each check that saw a program, once, in the order of {@link Check}
 */
@Internal
public record Checks(List<Count> ran) {
  public static final Checks NONE = new Checks(List.of());

  /** How many programs that run the changed code one check saw. */
  @Internal
  public record Count(Check check, long programs) {}

  public Checks {
    Map<Check, Long> sums = new EnumMap<>(Check.class);
    ran.forEach(count -> sums.merge(count.check(), count.programs(), Long::sum));
    ran =
        sums.entrySet().stream()
            .filter(sum -> sum.getValue() > 0)
            .map(sum -> new Count(sum.getKey(), sum.getValue()))
            .toList();
  }

  /** These, with so many more programs for one check. */
  public Checks with(Check check, long programs) {
    return plus(new Checks(List.of(new Count(check, programs))));
  }

  Checks plus(Checks other) {
    List<Count> both = new ArrayList<>(ran);
    both.addAll(other.ran);
    return new Checks(both);
  }

  @JsonProperty(access = JsonProperty.Access.READ_ONLY)
  public List<BugKind> unseen() {
    return Stream.of(BugKind.values())
        .filter(kind -> ran.stream().noneMatch(count -> count.check().sees(kind)))
        .toList();
  }
}
