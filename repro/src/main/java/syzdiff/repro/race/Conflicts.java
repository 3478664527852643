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
import java.util.Optional;
import java.util.Set;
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
  private static final int NO_CONFLICT = MAX_DEPTH + 3;

  /** Below this offset, most objects have a field. */
  private static final int COMMON_OFFSETS = 0x20;

  /**
   * From addresses to their ranks; the lowest are the likeliest.
   *
   * @param own in the call that runs changed code
   * @param other in its rival, whose objects that call may now free or change too soon
   */
  record Ranks(Map<Long, Integer> own, Map<Long, Integer> other) {}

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
    Map<Symbol, List<Access>> otherCode =
        Maps.filterKeys(
            SharedAccesses.covered(binary, other),
            function -> folders.contains(folderOf(function)));
    Map<Long, Boolean> ownFields = fields(ownCode);
    Map<Long, Boolean> otherFields = fields(otherCode);
    Ranks ranks = new Ranks(new LinkedHashMap<>(), new LinkedHashMap<>());
    ownCode.forEach((function, accesses) -> {
      int depth = depths.getOrDefault(function, MAX_DEPTH);
      for (Access access : accesses) {
        ranks.own().put(access.next(), depth + rank(access, otherFields));
      }
    });
    Set<String> files = depths.keySet().stream().map(this::fileOf).collect(toSet());
    otherCode.forEach((function, accesses) -> {
      boolean sameFile = files.contains(fileOf(function));
      for (Access access : accesses) {
        int rank = rank(access, ownFields);
        if (sameFile || rank < NO_CONFLICT) {
          ranks.other().put(access.next(), rank + (sameFile ? 0 : MAX_DEPTH + 1));
        }
      }
    });
    return ranks;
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
      for (Access access : depth > MAX_DEPTH ? List.<Access>of() : code.getOrDefault(caller, List.of())) {
        Symbol callee =
            access instanceof SharedAccesses.Call call ? binary.symbols().at(call.callee()) : null;
        if (callee != null && code.containsKey(callee) && depths.putIfAbsent(callee, depth) == null) {
          callers.addLast(callee);
        }
      }
    }
    return depths;
  }

  /** From each field to whether it is written. */
  private static Map<Long, Boolean> fields(Map<Symbol, List<Access>> code) {
    Map<Long, Boolean> fields = new HashMap<>();
    code.values().stream()
        .flatMap(List::stream)
        .forEach(access -> {
          if (access instanceof Memory memory) {
            fields.merge(memory.field(), memory.writes(), Boolean::logicalOr);
          }
        });
    return fields;
  }

  /** The likeliest harm is done to a call that has just read what the other will change. */
  private static int rank(Access access, Map<Long, Boolean> others) {
    if (!(access instanceof Memory memory)
        || !others.containsKey(memory.field())
        || !(memory.writes() || others.getOrDefault(memory.field(), false))) {
      return NO_CONFLICT;
    }
    boolean common = memory.field() >= 0 && memory.field() < COMMON_OFFSETS;
    return (memory.writes() ? 2 : 0) + (common ? 2 : 0);
  }

  private String fileOf(Symbol function) {
    return binary.debugInfo().unitAt(function.address()).map(Unit::path).orElse("");
  }

  private String folderOf(Symbol function) {
    String file = fileOf(function);
    return file.substring(0, file.lastIndexOf('/') + 1);
  }
}
