package syzdiff.patchfocus.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.math.IntMath;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.Site.IndirectCall;
import syzdiff.patchfocus.binary.Symbol;

/** The kernel's calls through pointers, by the name and the offset of the field that they read. */
final class IndirectCalls {
  /** A name is shared by a few kinds of table, an offset by dozens. */
  private static final int NAME_ONLY_PENALTY = 4;

  private static final int OFFSET_ONLY_PENALTY = 10;

  private static final int KIND_PENALTY = 2;
  private static final int MAX_KIND_PENALTY = 30;

  /** The core calls into these through tables, but they hardly ever call out that way. */
  private static final Set<String> LEAVES = Set.of("drivers", "arch", "sound");

  private static final int LEAF_PENALTY = 60;

  record Candidate(IndirectCall call, Link link) {}

  private final SetMultimap<String, Candidate> byName = LinkedHashMultimap.create();
  private final ListMultimap<Integer, Candidate> byOffset = ArrayListMultimap.create();
  private final Map<Candidate, String> subsystems = new HashMap<>();
  private final FieldNames fieldNames;

  IndirectCalls(List<Candidate> candidates, FieldNames names) {
    fieldNames = names;
    Long2ObjectMap<List<String>> fields =
        names.usedAt(
            candidates.stream()
                .flatMapToLong(c -> LongStream.of(c.call().address(), c.call().load()))
                .distinct()
                .toArray());
    for (Candidate candidate : candidates) {
      byOffset.put(candidate.call().offset(), candidate);
      for (long address : List.of(candidate.call().address(), candidate.call().load())) {
        fields.getOrDefault(address, List.of()).forEach(name -> byName.put(name, candidate));
      }
    }
  }

  /** The calls that best match a function kept in fields with these names and offsets. */
  List<Link> through(Symbol function, Set<String> names, Set<Integer> offsets) {
    List<Link> links = new ArrayList<>();
    for (String name : new TreeSet<>(names)) {
      List<Candidate> named = List.copyOf(byName.get(name));
      List<Candidate> exact =
          named.stream().filter(c -> offsets.contains(c.call().offset())).toList();
      // A name such as "func" is found at many offsets, since many kinds of structure have it.
      long kinds = named.stream().map(c -> c.call().offset()).distinct().count();
      int generic = Math.clamp(KIND_PENALTY * (kinds - 1), 0, MAX_KIND_PENALTY);
      // A table that is nested in another, or one of an array, has its fields at other offsets.
      int penalty = exact.isEmpty() ? NAME_ONLY_PENALTY + generic / 2 : 0;
      links.addAll(links(function, exact.isEmpty() ? named : exact, penalty, generic));
    }
    if (!links.isEmpty()) {
      return links;
    }
    List<Candidate> placed = offsets.stream().flatMap(at -> byOffset.get(at).stream()).toList();
    return links(function, placed, OFFSET_ONLY_PENALTY + ambiguity(placed), MAX_KIND_PENALTY);
  }

  private static int ambiguity(Collection<Candidate> candidates) {
    return IntMath.log2(candidates.size() + 1, RoundingMode.FLOOR);
  }

  /** {@code abroad} is added for a call from another subsystem than the function's. */
  private List<Link> links(Symbol function, List<Candidate> candidates, int penalty, int abroad) {
    String home = fieldNames.subsystemAt(function.address());
    List<Link> links = new ArrayList<>();
    for (Candidate candidate : candidates) {
      String from =
          subsystems.computeIfAbsent(candidate, c -> fieldNames.subsystemAt(c.call().address()));
      int extra = from.equals(home) ? 0 : LEAVES.contains(from) ? LEAF_PENALTY : abroad;
      links.add(candidate.link().withPenalty(penalty + extra));
    }
    return links;
  }
}
