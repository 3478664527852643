package syzdiff.describe.netlink.message;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** An error return of a handler, and the conditions that lead to it. */
final class Refusal {
  /** The cost of one that is sure to happen, against 1 for one that the kernel's state decides. */
  static final int CERTAIN = 100;

  enum Certainty {
    SURE,
    /** It also lies within conditions on something other than the message. */
    POSSIBLE,
    /** The handler does not refuse it, but relies on the opposite. */
    UNCHECKED
  }

  private final List<Symbolic> enclosing;
  private final Symbolic cause;
  private final Certainty certainty;

  Refusal(List<Symbolic> enclosing, Symbolic cause, Certainty certainty) {
    this.enclosing = List.copyOf(enclosing);
    this.cause = cause;
    this.certainty = certainty;
  }

  boolean isUnchecked() {
    return certainty == Certainty.UNCHECKED;
  }

  int cost(long[] sample) {
    long caused = cause.in(sample);
    if (caused == 0 || caused == Symbolic.NO_VALUE) {
      return 0;
    }
    boolean sure = certainty == Certainty.SURE;
    for (Symbolic condition : enclosing) {
      long value = condition.in(sample);
      if (value == 0) {
        return 0;
      }
      sure &= value != Symbolic.NO_VALUE;
    }
    return sure ? CERTAIN : 1;
  }

  Set<Leaf> causes() {
    Set<Leaf> leaves = new LinkedHashSet<>();
    cause.addLeaves(leaves);
    return leaves;
  }

  /** Those of its own condition come first. */
  Set<Leaf> leaves() {
    Set<Leaf> leaves = causes();
    enclosing.forEach(condition -> condition.addLeaves(leaves));
    return leaves;
  }
}
