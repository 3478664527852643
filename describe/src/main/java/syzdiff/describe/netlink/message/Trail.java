package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.netlink.message.Refusal.Certainty;
import syzdiff.describe.netlink.message.Symbolic.Known;
import syzdiff.describe.netlink.message.Symbolic.Operation;
import syzdiff.describe.netlink.message.Symbolic.Place;
import syzdiff.patchfocus.dwarf.CType;

/** The state of a walk through a handler: its conditions, its variables and what it has found. */
final class Trail {
  /** The conditions of a branch. Those of a lower rank matter more. */
  record Fork(List<Symbolic> conditions, int rank) {}

  static final int IN_CHANGED_CODE = 0;
  private static final int SELECTS_A_KIND = 1;
  private static final int ORDINARY = 2;

  private record Write(Symbolic value, PathCondition guard, @Nullable Write earlier) {}

  final List<Refusal> refusals = new ArrayList<>();
  final List<Fork> forks = new ArrayList<>();
  PathCondition guard = new PathCondition();

  private final TreeMap<String, Write> writes = new TreeMap<>();

  private final Set<String> changedFunctions;

  Trail(Set<String> changedFunctions) {
    this.changedFunctions = changedFunctions;
  }

  void write(String key, Symbolic value) {
    if (!key.isEmpty()) {
      writes.put(key, new Write(value, guard, writes.get(key)));
    }
  }

  /** Notes that a struct's numbers are zero until they are written. */
  void clear(String key, CType type) {
    if (type instanceof CType.Struct struct && !key.isEmpty()) {
      struct.namedMembers().stream()
          .filter(member -> member.type() instanceof CType.Int)
          .forEach(member -> write(key + "." + member.name(), Known.ZERO));
    }
  }

  Symbolic read(String key) {
    Symbolic value = read(key, writes.get(key));
    // A pointer to who knows what can still be followed to what is stored behind it.
    return value.equals(Place.UNKNOWN) ? new Place(key) : value;
  }

  private Symbolic read(String key, @Nullable Write write) {
    if (write == null) {
      return new Place(key);
    }
    List<Symbolic> conditions = write.guard().conditionsBeyond(guard);
    if (conditions.isEmpty() || (write.earlier() == null && write.value().isPointer())) {
      return write.value();
    }
    return choose(conditions, write.value(), read(key, write.earlier()));
  }

  /** A value from the message is taken on trust where the kernel's state would decide. */
  static Symbolic choose(List<Symbolic> conditions, Symbolic then, Symbolic otherwise) {
    Symbolic all = Known.ONE;
    for (Symbolic condition : conditions) {
      if (condition.dependsOnMessage()) {
        all = all instanceof Known ? condition : Symbolic.apply("&&", all, condition);
      } else if (!then.dependsOnMessage()) {
        then = Place.UNKNOWN;
      }
    }
    return all instanceof Known && otherwise.dependsOnMessage() && !then.dependsOnMessage()
        ? otherwise
        : Symbolic.either(all, then, otherwise);
  }

  /** Whether anything from the message was stored there, or in a member. */
  boolean holdsMessage(String key) {
    return !key.isEmpty()
        && writes.subMap(key, key + "/").values().stream()
            .anyMatch(write -> write.value().dependsOnMessage());
  }

  /** Notes that the handler refuses the message here, if the condition holds. */
  void refuseIf(Symbolic condition) {
    if (condition instanceof Known known) {
      if (known.value() != 0) {
        refuse(guard.innermost(), true, true);
      }
    } else {
      refuse(condition, false, true);
    }
  }

  /** Notes something that the handler does not refuse, though it relies on the opposite. */
  void avoid(Symbolic condition) {
    refuse(condition, false, false);
  }

  private void refuse(Symbolic cause, boolean isInnermost, boolean checked) {
    if (cause instanceof Operation o && o.operator().equals("||")) {
      // The solver can then mend one at a time.
      refuse(o.left(), isInnermost, checked);
      refuse(o.right(), isInnermost, checked);
    } else if (cause.dependsOnMessage()) {
      List<Symbolic> all = guard.conditions();
      List<Symbolic> outer = isInnermost ? all.subList(1, all.size()) : all;
      List<Symbolic> known = outer.stream().filter(Symbolic::dependsOnMessage).toList();
      Certainty certainty = known.size() == outer.size() ? Certainty.SURE : Certainty.POSSIBLE;
      refusals.add(new Refusal(known, cause, checked ? certainty : Certainty.UNCHECKED));
    }
  }

  /** Notes the branch that the walk is in as one that some message should take. */
  void noteFork(PathCondition branch, String function, boolean selectsKind) {
    if (branch.innermost().dependsOnMessage()) {
      int rank =
          changedFunctions.contains(function)
              ? IN_CHANGED_CODE
              : selectsKind ? SELECTS_A_KIND : ORDINARY;
      forks.add(
          new Fork(branch.conditions().stream().filter(Symbolic::dependsOnMessage).toList(), rank));
    }
  }

  void enter(String function) {
    if (changedFunctions.contains(function)) {
      noteFork(guard, function, false);
    }
  }
}
