package syzdiff.repro.behaviour;

import java.util.Comparator;
import java.util.List;

/**
 * What comparing the kernels has seen so far.
 *
 * @param programs those with an answer from both kernels
 * @param mismatching those with a difference at first sight
 * @param flaky those that were rerun and did not hold
 * @param confirmed those that were rerun and held
 * @param calls for each call that was compared, by name
 */
public record BehaviourStatistics(
    long programs, long mismatching, long flaky, long confirmed, List<CallStatistics> calls) {

  /**
   * One call's share.
   *
   * @param mismatches at first sight
   * @param states how it has ended on either kernel, sorted
   */
  public record CallStatistics(
      String call, long occurrences, long mismatches, List<String> states) {}

  /** A table, with the calls that mismatch most often first. */
  public String text() {
    StringBuilder text =
        new StringBuilder(
            "programs compared: %d\nmismatching at first sight: %d\nflaky: %d\nconfirmed: %d\n\n"
                .formatted(programs, mismatching, flaky, confirmed));
    text.append("call\toccurrences\tmismatches\tstates\n");
    calls.stream()
        .sorted(Comparator.comparingLong(CallStatistics::mismatches).reversed())
        .forEach(call ->
            text.append(
                "%s\t%d\t%d\t%s\n"
                    .formatted(
                        call.call(),
                        call.occurrences(),
                        call.mismatches(),
                        String.join(", ", call.states()))));
    return text.toString();
  }
}
