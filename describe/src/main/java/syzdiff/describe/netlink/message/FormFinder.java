package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import syzdiff.describe.netlink.message.Trail.Fork;
import syzdiff.prog.random.Dice;

/** Finds a few forms of a message that are accepted, and that between them take its branches. */
final class FormFinder {
  /** For each form that is wanted, this many branches are tried. */
  private static final int TRIES = 5;

  private final Attribute root;
  private final MessageSpace space;
  private final Trail trail;
  private final Solver solver = new Solver(Dice.seeded(0));

  FormFinder(Attribute root, MessageSpace space, Trail trail) {
    this.root = root;
    this.space = space;
    this.trail = trail;
  }

  /** Those that take branches of the changed code come first. There is at least one. */
  List<MessageForm> find(int most) {
    long[] plain = solve(space.ordinary(), List.of());
    int unavoidable = Solver.cost(trail.refusals, plain) / Refusal.CERTAIN;
    List<MessageForm> forms = new ArrayList<>(List.of(form(root, plain)));
    List<long[]> samples = new ArrayList<>(List.of(plain));
    int tries = TRIES * most;
    int aimed = 0;
    for (Fork fork : trail.forks.stream().sorted(Comparator.comparingInt(Fork::rank)).toList()) {
      List<Symbolic> wanted = fork.conditions();
      if (forms.size() == most || tries == 0) {
        break;
      } else if (samples.stream().anyMatch(sample -> Solver.missed(wanted, sample) == 0)) {
        continue;
      }
      long[] sample = solve(plain, wanted);
      if (Solver.missed(wanted, sample) > 0
          || Solver.cost(trail.refusals, sample) / Refusal.CERTAIN > unavoidable) {
        tries--;
        continue;
      }
      samples.add(sample);
      if (fork.rank() == Trail.IN_CHANGED_CODE && aimed < most / 2) {
        forms.add(aimed++, form(root, sample));
      } else if (forms.stream().noneMatch(form -> form.includes(sample))) {
        forms.add(form(root, sample));
      }
    }
    addLeftOut(forms, most / 2);
    return forms;
  }

  /**
   * The reading of a handler can be wrong, and the kernel has the last word. So an attribute that
   * the handler uses, but that no form has, gets the form that seems to be refused least.
   */
  private void addLeftOut(List<MessageForm> forms, int most) {
    int limit = forms.size() + most;
    for (Attribute child : root.children.values()) {
      if (child.mentioned
          && child.presence.candidates.contains(1L)
          && forms.size() < limit
          && forms.stream().noneMatch(form -> form.has(child))) {
        long[] start = space.ordinary();
        start[child.presence.index] = 1;
        long[] sample =
            solver.solve(start, trail.refusals, List.of(), leaf -> !leaf.equals(child.presence));
        forms.add(form(root, sample));
      }
    }
  }

  /** An attribute that is usually there goes only if nothing else helps. */
  private long[] solve(long[] start, List<Symbolic> wanted) {
    long[] sample =
        solver.solve(
            start,
            trail.refusals,
            wanted,
            leaf -> !leaf.equals(leaf.owner.presence) || leaf.candidates.getFirst() == 0);
    if (Solver.cost(trail.refusals, sample) >= Refusal.CERTAIN) {
      sample = solver.solve(sample, trail.refusals, wanted, leaf -> true);
    }
    return prune(sample, wanted);
  }

  /** Takes out the attributes and unusual values that the search has left behind. */
  private long[] prune(long[] solved, List<Symbolic> wanted) {
    long[] sample = solved.clone();
    int missed = Solver.missed(wanted, sample);
    for (Leaf leaf : space.leaves().reversed()) {
      long value = sample[leaf.index];
      if (value != leaf.candidates.getFirst()) {
        int cost = Solver.cost(leaf.refusals, sample);
        sample[leaf.index] = leaf.candidates.getFirst();
        if (Solver.cost(leaf.refusals, sample) > cost || Solver.missed(wanted, sample) > missed) {
          sample[leaf.index] = value;
        }
      }
    }
    return sample;
  }

  private MessageForm form(Attribute top, long[] sample) {
    List<Leaf> varied =
        leavesWithin(top).stream()
            .filter(leaf -> !leaf.equals(leaf.owner.presence) && leaf.owner.isPresent(sample))
            .toList();
    return form(top, sample, solver.alternatives(sample, varied));
  }

  private MessageForm form(Attribute attribute, long[] sample, Map<Leaf, List<Long>> values) {
    List<MessageForm> required = new ArrayList<>();
    List<MessageForm> optional = new ArrayList<>();
    for (Attribute child : attribute.children.values()) {
      if (!child.presence.candidates.contains(1L)) {
        continue;
      }
      if (child.isPresent(sample) && isNeeded(child, sample)) {
        required.add(form(child, sample, values));
        if (!child.repeated) {
          continue;
        }
      }
      Set<Refusal> refusals = new LinkedHashSet<>();
      leavesWithin(child).forEach(leaf -> refusals.addAll(leaf.refusals));
      long[] with = Arrays.copyOf(sample, sample.length);
      with[child.presence.index] = 1;
      with =
          solver.solve(
              with,
              refusals,
              List.of(),
              leaf -> leaf.owner.isWithin(child) && !leaf.equals(child.presence));
      if (Solver.cost(refusals, with) / Refusal.CERTAIN
          <= Solver.cost(refusals, sample) / Refusal.CERTAIN) {
        optional.add(form(child, with));
      }
    }
    return new MessageForm(attribute, values, required, optional);
  }

  /** False if it is there only because the handler reads it unchecked, which may be the bug. */
  private static boolean isNeeded(Attribute child, long[] sample) {
    long[] without = sample.clone();
    without[child.presence.index] = 0;
    List<Refusal> met =
        child.presence.refusals.stream().filter(each -> each.cost(without) > 0).toList();
    return met.isEmpty() || !met.stream().allMatch(Refusal::isUnchecked);
  }

  private List<Leaf> leavesWithin(Attribute top) {
    // The leaves are in the order of the tree.
    List<Leaf> all = space.leaves();
    int end = top.presence.index;
    while (end < all.size() && all.get(end).owner.isWithin(top)) {
      end++;
    }
    return all.subList(top.presence.index, end);
  }
}
