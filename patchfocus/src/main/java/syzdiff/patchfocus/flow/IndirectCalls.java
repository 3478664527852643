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
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.Site.IndirectCall;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.Prototypes;
import syzdiff.patchfocus.dwarf.Unit;

/** The kernel's calls through pointers, by the type, name and offset of the field they read. */
final class IndirectCalls {
  /** A table that is nested in another, or a copy of a pointer, has it at another offset. */
  private static final int NAME_ONLY_PENALTY = 4;

  /** Without its name, a function may be taken for its twin: read_iter for write_iter. */
  private static final int NAMELESS_PENALTY = 4;

  /** An offset alone is shared by dozens of kinds of table. */
  private static final int UNTYPED_PENALTY = 10;

  /** A type that more fields have, such as void (*)(void *), says nothing on its own. */
  private static final int MAX_KINDS = 6;

  private static final int KIND_PENALTY = 2;
  private static final int MAX_KIND_PENALTY = 30;

  /** The core calls into these through tables, but they hardly ever call out that way. */
  private static final Set<String> LEAVES = Set.of("drivers", "arch", "sound");

  private static final int LEAF_PENALTY = 60;

  record Candidate(IndirectCall call, Link link) {}

  /**
   * What is known of where a function is kept.
   *
   * @param names of the fields
   * @param offsets in the tables
   * @param passedOn whether code that programs can run takes its address, as for a callback
   */
  record Keeping(Set<String> names, Set<Integer> offsets, boolean passedOn) {}

  private record Named(Candidate candidate, FieldNames.Use use) {
    String name() {
      return use.name();
    }
  }

  private final SetMultimap<Long, Named> byType = LinkedHashMultimap.create();
  private final SetMultimap<String, Named> byName = LinkedHashMultimap.create();

  /** The calls whose field the source does not name. */
  private final ListMultimap<Integer, Candidate> byOffset = ArrayListMultimap.create();

  private final Set<Candidate> untyped = new HashSet<>();
  private final Map<Candidate, String> subsystems = new HashMap<>();
  private final FieldNames fieldNames;
  private final FunctionTypes functionTypes;

  IndirectCalls(List<Candidate> candidates, FieldNames names, DebugInfo debugInfo) {
    fieldNames = names;
    functionTypes = new FunctionTypes(debugInfo);
    Long2ObjectMap<List<FieldNames.Use>> fields =
        names.usedAt(
            candidates.stream()
                .flatMapToLong(c -> LongStream.of(c.call().address(), c.call().load()))
                .distinct()
                .toArray());
    untyped.addAll(candidates);
    IdentityHashMap<Unit, List<Named>> byUnit = new IdentityHashMap<>();
    for (Candidate candidate : candidates) {
      Set<FieldNames.Use> used = new LinkedHashSet<>();
      for (long address : List.of(candidate.call().address(), candidate.call().load())) {
        used.addAll(fields.getOrDefault(address, List.of()));
      }
      Optional<Unit> unit = debugInfo.unitAt(candidate.call().address());
      if (used.isEmpty() || unit.isEmpty()) {
        byOffset.put(candidate.call().offset(), candidate);
      } else {
        List<Named> own = byUnit.computeIfAbsent(unit.get(), key -> new ArrayList<>());
        used.forEach(use -> own.add(new Named(candidate, use)));
      }
    }
    // Most calls are in the inline functions of headers, which one unit can answer for.
    Map<FieldNames.Use, List<Prototypes.Field>> known = new HashMap<>();
    for (Unit unit : debugInfo.units()) {
      List<Named> calls = byUnit.getOrDefault(unit, List.of());
      List<FieldNames.Use> fresh =
          calls.stream().map(Named::use).filter(use -> !known.containsKey(use)).toList();
      if (!fresh.isEmpty()) {
        Map<String, List<Prototypes.Field>> byField =
            debugInfo
                .prototypes(unit)
                .fields(fresh.stream().map(FieldNames.Use::name).collect(Collectors.toSet()))
                .stream()
                .collect(Collectors.groupingBy(Prototypes.Field::name));
        fresh.forEach(use -> known.put(use, byField.getOrDefault(use.name(), List.of())));
      }
      calls.forEach(call -> addTyped(call, known.getOrDefault(call.use(), List.of())));
    }
  }

  /** {@code fields} are those of the name, in any structure. */
  private void addTyped(Named call, List<Prototypes.Field> fields) {
    List<Prototypes.Field> fitting =
        prefer(fields, field -> call.use().arguments().equals(OptionalInt.of(field.parameters())));
    for (Prototypes.Field field :
        prefer(fitting, field -> field.offset() == call.candidate().call().offset())) {
      untyped.remove(call.candidate());
      byType.put(field.type(), call);
      byName.put(call.name(), call);
    }
  }

  private static <T> List<T> prefer(List<T> all, Predicate<T> better) {
    return all.stream().anyMatch(better) ? all.stream().filter(better).toList() : all;
  }

  /** The functions with a call that goes through no known field, as one through an array does. */
  Set<Symbol> untypedCallers() {
    return untyped.stream().map(call -> call.link().caller()).collect(Collectors.toSet());
  }

  /** The calls that best match a function. */
  List<Link> through(Symbol function, Keeping keeping) {
    OptionalLong type = functionTypes.of(function);
    Collection<Named> typed =
        type.isPresent()
            ? byType.get(type.getAsLong())
            : keeping.names().stream().sorted().flatMap(n -> byName.get(n).stream()).toList();
    Predicate<Named> inPlace = call -> keeping.offsets().contains(call.candidate().call().offset());
    List<Named> named = typed.stream().filter(c -> keeping.names().contains(c.name())).toList();
    List<Link> links = new ArrayList<>();
    if (!named.isEmpty()) {
      int elsewhere = named.stream().anyMatch(inPlace) ? NAME_ONLY_PENALTY : 0;
      int generic = kindPenalty(named.stream().map(c -> c.candidate().call().offset()));
      named.forEach(call ->
          links.add(link(function, call.candidate(), inPlace.test(call) ? 0 : elsewhere, generic)));
      return links;
    }
    List<Named> placed = typed.stream().filter(inPlace).toList();
    boolean telling =
        !keeping.passedOn() && typed.stream().map(Named::name).distinct().count() <= MAX_KINDS;
    Collection<Named> likely = placed.isEmpty() && telling ? typed : placed;
    int generic = kindPenalty(likely.stream().map(Named::name));
    likely.forEach(
        call -> links.add(link(function, call.candidate(), NAMELESS_PENALTY + generic, generic)));
    if (links.isEmpty() && keeping.names().isEmpty()) {
      List<Candidate> nameless =
          keeping.offsets().stream().flatMap(at -> byOffset.get(at).stream()).toList();
      int penalty = UNTYPED_PENALTY + IntMath.log2(nameless.size() + 1, RoundingMode.FLOOR);
      nameless.forEach(call -> links.add(link(function, call, penalty, MAX_KIND_PENALTY)));
    }
    return links;
  }

  private static int kindPenalty(Stream<?> kinds) {
    return Math.clamp(KIND_PENALTY * (kinds.distinct().count() - 1), 0, MAX_KIND_PENALTY);
  }

  /** {@code abroad} is added for a call from another subsystem than the function's. */
  private Link link(Symbol function, Candidate candidate, int penalty, int abroad) {
    String home = fieldNames.subsystemAt(function.address());
    String from =
        subsystems.computeIfAbsent(candidate, c -> fieldNames.subsystemAt(c.call().address()));
    int extra = from.equals(home) ? 0 : LEAVES.contains(from) ? LEAF_PENALTY : abroad;
    return candidate.link().withPenalty(penalty + extra);
  }
}
