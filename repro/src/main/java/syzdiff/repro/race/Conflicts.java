package syzdiff.repro.race;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.SharedAccesses;
import syzdiff.patchfocus.binary.SharedAccesses.Access;
import syzdiff.patchfocus.binary.SharedAccesses.Memory;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Unit;

/**
 * Ranks the places at which two calls could be stopped, by the code that each has run. Objects are
 * not known, so two accesses at the same offset from any pointer count as a conflict.
 */
final class Conflicts {
  /** A lock that a patch drops has mostly guarded a callee, or one of that. */
  private static final int MAX_DEPTH = 2;

  /** So that the conflicts of every depth come first. */
  private static final int NO_CONFLICT = MAX_DEPTH + 8;

  /** Below this offset, most objects have a field. */
  private static final int COMMON_OFFSETS = 0x20;

  /** Of any step of a call whose rival frees something. */
  private static final int AGAINST_FREE = 5;

  private static final Pattern FREES =
      Pattern.compile("kv?free(_sensitive|_call_rcu)?|vfree|kmem_cache_free|call_rcu");

  /** After these, a call may no longer use what it has found. */
  private static final Pattern LETS_GO =
      Pattern.compile(".*(unlock|put|release).*|up_(read|write)");

  /**
   * From addresses to their ranks; the lowest are the likeliest.
   *
   * @param own in the call that runs changed code
   * @param other in its rival, whose objects that call may now free or change too soon
   * @param paths the same for pairs of calls that ran the same code
   */
  record Ranks(Map<Long, Integer> own, Map<Long, Integer> other, int paths) {}

  /**
   * What a call does that can harm another.
   *
   * @param fields each with whether it is written
   */
  private record Footprint(Map<Long, Boolean> fields, boolean frees) {}

  private final KernelBinary binary;
  private final LongSet changedPoints;

  Conflicts(KernelBinary binary, LongSet changedPoints) {
    this.binary = binary;
    this.changedPoints = changedPoints;
  }

  /** Takes the coverage of the two calls. */
  Ranks rank(long[] own, long[] other) {
    Map<Symbol, List<Access>> ownCode = SharedAccesses.covered(binary, own);
    Map<Symbol, Integer> depths = depths(own, ownCode);
    ownCode.keySet().retainAll(depths.keySet());
    Set<String> folders = depths.keySet().stream().map(this::folderOf).collect(toSet());
    Set<String> files =
        Maps.filterValues(depths, depth -> depth < MAX_DEPTH).keySet().stream()
            .map(this::fileOf)
            .collect(toSet());
    Map<Symbol, List<Access>> otherCode = SharedAccesses.covered(binary, other);
    otherCode.keySet().removeIf(function -> !folders.contains(folderOf(function)));
    Footprint ownFootprint = footprint(ownCode, files);
    Footprint otherFootprint = footprint(otherCode, files);
    Map<Long, Integer> ownRanks = new LinkedHashMap<>();
    ownCode.forEach((function, accesses) -> {
      int depth = depths.getOrDefault(function, MAX_DEPTH);
      accesses.forEach(access -> ownRanks.put(access.next(), depth + rank(access, otherFootprint)));
    });
    Map<Long, Integer> otherRanks = new LinkedHashMap<>();
    otherCode.forEach((function, accesses) -> {
      boolean sameFile = files.contains(fileOf(function));
      for (Access access : accesses) {
        int rank = rank(access, ownFootprint);
        if (sameFile || rank < AGAINST_FREE) {
          otherRanks.put(access.next(), rank + (sameFile ? 1 : AGAINST_FREE));
        }
      }
    });
    return new Ranks(ownRanks, otherRanks, Objects.hash(ownRanks, otherRanks));
  }

  /** The functions that ran changed code, and those that ran in their calls. */
  private Map<Symbol, Integer> depths(long[] coverage, Map<Symbol, List<Access>> code) {
    Map<Symbol, Integer> depths = new LinkedHashMap<>();
    Arrays.stream(coverage)
        .filter(changedPoints::contains)
        .forEach(point ->
            Optional.ofNullable(binary.symbols().functionAt(point))
                .ifPresent(function -> depths.put(function, 0)));
    for (Deque<Symbol> callers = new ArrayDeque<>(depths.keySet()); !callers.isEmpty(); ) {
      Symbol caller = callers.removeFirst();
      int depth = depths.getOrDefault(caller, MAX_DEPTH) + 1;
      for (Access access :
          depth > MAX_DEPTH ? List.<Access>of() : code.getOrDefault(caller, List.of())) {
        Symbol callee =
            access instanceof SharedAccesses.Call call ? binary.symbols().at(call.callee()) : null;
        if (callee != null
            && code.containsKey(callee)
            && depths.putIfAbsent(callee, depth) == null) {
          callers.addLast(callee);
        }
      }
    }
    return depths;
  }

  /** Nearly every call frees something of its own, so only frees in these files count. */
  private Footprint footprint(Map<Symbol, List<Access>> code, Set<String> files) {
    Map<Long, Boolean> fields = new HashMap<>();
    boolean frees = false;
    for (Map.Entry<Symbol, List<Access>> function : code.entrySet()) {
      for (Access access : function.getValue()) {
        if (access instanceof Memory memory) {
          fields.merge(memory.field(), memory.writes(), Boolean::logicalOr);
        }
        frees |= calls(access, FREES) && files.contains(fileOf(function.getKey()));
      }
    }
    return new Footprint(fields, frees);
  }

  /** The likeliest harm is done to a call that has just read what the other will change. */
  private int rank(Access access, Footprint rival) {
    if (access instanceof Memory memory
        && rival.fields().containsKey(memory.field())
        && (memory.writes() || rival.fields().getOrDefault(memory.field(), false))) {
      boolean common = memory.field() >= 0 && memory.field() < COMMON_OFFSETS;
      return (memory.writes() ? 2 : 0) + (common ? 3 : 0);
    }
    if (calls(access, LETS_GO)) {
      return rival.frees() ? 0 : AGAINST_FREE;
    }
    return rival.frees() ? AGAINST_FREE : NO_CONFLICT;
  }

  private boolean calls(Access access, Pattern names) {
    return access instanceof SharedAccesses.Call call
        && binary.functionAt(call.callee()).filter(names.asMatchPredicate()).isPresent();
  }

  private String fileOf(Symbol function) {
    return binary.debugInfo().unitAt(function.address()).map(Unit::path).orElse("");
  }

  private String folderOf(Symbol function) {
    String file = fileOf(function);
    return file.substring(0, file.lastIndexOf('/') + 1);
  }
}
