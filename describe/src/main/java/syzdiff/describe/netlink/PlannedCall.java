package syzdiff.describe.netlink;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A call of a seed. Hand-written types get their first or least values, unless it says otherwise.
 *
 * @param variant 0 for the plainest values of inferred types; the next ones take the other forms in
 *     turn, and the rest vary their values and optional attributes too
 * @param numbers values, and lengths of arrays, by the names of their fields
 * @param options the options to take in any union that has one of them
 */
record PlannedCall(String name, int variant, Map<String, Long> numbers, List<String> options) {
  static final String USE = "syz_netlink_use";
  static final String TRAFFIC = "syz_net_traffic$inl";

  /** A call of {@link #USE} takes in up to this many calls of {@link #TRAFFIC} that follow it. */
  static final int MAX_BURSTS = 2;

  static PlannedCall of(String name) {
    return new PlannedCall(name, 0, Map.of(), List.of());
  }

  /** One of the hand-written calls that send messages. */
  static PlannedCall send(String name) {
    return of("syz_netlink_send$inl_" + name);
  }

  PlannedCall variant(int number) {
    return new PlannedCall(name, number, numbers, options);
  }

  PlannedCall with(String field, long value) {
    Map<String, Long> more = new HashMap<>(numbers);
    more.put(field, value);
    return new PlannedCall(name, variant, more, options);
  }

  PlannedCall taking(String option) {
    List<String> more = new ArrayList<>(options);
    more.add(option);
    return new PlannedCall(name, variant, numbers, more);
  }
}
