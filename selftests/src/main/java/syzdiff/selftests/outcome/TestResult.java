package syzdiff.selftests.outcome;

import static java.util.stream.Collectors.toCollection;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import syzdiff.prog.api.Internal;

/**
 * One run of one test.
 *
 * @param cases by name, with {@link #WHOLE} for the test as a whole
 * @param output untrusted text
 */
@Internal
public record TestResult(Map<String, Outcome> cases, String output) {
  /** No case has an empty name. */
  public static final String WHOLE = "";

  /** How a case ended. */
  @Internal
  public enum Outcome {
    PASSED,
    FAILED,
    SKIPPED,
    /** It passed, but so near the time limit that the other kernel may miss that by chance. */
    SLOW,
    /** It ran out of time, or the kernel died. */
    UNFINISHED
  }

  public Set<String> passed() {
    return with(Set.of(Outcome.PASSED));
  }

  public Set<String> failed() {
    return with(Set.of(Outcome.FAILED, Outcome.UNFINISHED));
  }

  Outcome whole() {
    return cases.getOrDefault(WHOLE, Outcome.UNFINISHED);
  }

  private Set<String> with(Set<Outcome> outcomes) {
    return cases.keySet().stream()
        .filter(name -> outcomes.contains(cases.get(name)))
        .collect(toCollection(LinkedHashSet::new));
  }
}
