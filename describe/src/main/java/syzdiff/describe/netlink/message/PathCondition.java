package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Place;

/** A condition under which some code runs, within those that enclose it. */
final class PathCondition {
  private enum State {
    OPEN,
    /** Every accepted message meets it, since the other branch refuses. */
    SETTLED,
    /** The function may have returned with success before, for reasons that are not known. */
    AFTER_EXIT
  }

  private final @Nullable PathCondition outer;
  private Symbolic condition;
  private final int depth;
  private State state;

  PathCondition() {
    this(null, Known.ONE, State.SETTLED);
  }

  private PathCondition(@Nullable PathCondition outer, Symbolic condition, State state) {
    this.outer = outer;
    this.condition = condition;
    this.depth = outer == null ? 0 : outer.depth + 1;
    this.state = state;
  }

  PathCondition and(Symbolic next) {
    boolean holds = next instanceof Symbolic.Known known && known.value() != 0;
    return new PathCondition(this, next, holds ? State.SETTLED : State.OPEN);
  }

  PathCondition afterPossibleExit() {
    return new PathCondition(this, Place.UNKNOWN, State.AFTER_EXIT);
  }

  void settle() {
    state = State.SETTLED;
  }

  /** For the branch that goes on when the other one has left without an error. */
  void outliveExit() {
    if (condition.dependsOnMessage()) {
      condition = Symbolic.apply(Symbolic.ASSUMED, condition, Known.ONE);
    } else if (state == State.OPEN) {
      state = State.AFTER_EXIT;
    }
  }

  /** The innermost condition that may fail, or unknown. */
  Symbolic innermost() {
    return state != State.SETTLED ? condition : outer == null ? Place.UNKNOWN : outer.innermost();
  }

  /** The open conditions, the innermost first. */
  List<Symbolic> conditions() {
    return conditionsBeyond(new PathCondition());
  }

  /** The open conditions that are not also the other's. */
  List<Symbolic> conditionsBeyond(PathCondition other) {
    List<Symbolic> conditions = new ArrayList<>();
    for (PathCondition own = this; !own.equals(other) && own.outer != null; ) {
      if (other.depth > own.depth && other.outer != null) {
        other = other.outer;
      } else {
        if (own.state == State.OPEN) {
          conditions.add(own.condition);
        }
        own = own.outer;
      }
    }
    return conditions;
  }
}
