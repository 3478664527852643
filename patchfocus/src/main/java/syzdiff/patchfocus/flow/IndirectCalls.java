package syzdiff.patchfocus.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.math.IntMath;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.Site.IndirectCall;

/** The kernel's calls through pointers, by the name and the offset of the field that they read. */
final class IndirectCalls {
  /** A name is shared by a few kinds of table, an offset by dozens. */
  private static final int NAME_ONLY_PENALTY = 4;

  private static final int OFFSET_ONLY_PENALTY = 10;

  record Candidate(IndirectCall call, Link link) {}

  private final SetMultimap<String, Candidate> byName = LinkedHashMultimap.create();
  private final ListMultimap<Integer, Candidate> byOffset = ArrayListMultimap.create();

  IndirectCalls(List<Candidate> candidates, FieldNames names) {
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
  List<Link> through(Set<String> names, Set<Integer> offsets) {
    List<Candidate> named =
        names.stream().sorted().flatMap(name -> byName.get(name).stream()).distinct().toList();
    List<Candidate> exact = named.stream().filter(c -> offsets.contains(c.call().offset())).toList();
    if (!exact.isEmpty()) {
      return links(exact, 0);
    }
    // A table that is nested in another, or one of an array, has its fields at other offsets.
    if (!named.isEmpty()) {
      return links(named, NAME_ONLY_PENALTY + ambiguity(named));
    }
    List<Candidate> placed = offsets.stream().flatMap(at -> byOffset.get(at).stream()).toList();
    return links(placed, OFFSET_ONLY_PENALTY + 2 * ambiguity(placed));
  }

  private static int ambiguity(Collection<Candidate> candidates) {
    return IntMath.log2(candidates.size() + 1, RoundingMode.FLOOR);
  }

  private static List<Link> links(List<Candidate> candidates, int penalty) {
    return candidates.stream().map(candidate -> candidate.link().withPenalty(penalty)).toList();
  }
}
