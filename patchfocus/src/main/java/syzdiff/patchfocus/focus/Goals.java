package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.flow.CallGraph;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.flow.Lifetime;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LinePlan;

/** Joins what the patch says changed with what the binaries say, into the points to reach. */
final class Goals {
  private final KernelBinary binary;
  private final Evidence evidence;
  private final Supplier<CallGraph> graph;
  private final LongSet targets = new LongOpenHashSet();
  private final LongSet indirectTargets = new LongOpenHashSet();
  private final Map<String, LongSet> functions = new LinkedHashMap<>();
  private final Set<String> atBoot = new HashSet<>();
  private final Set<Symbol> hosts = new HashSet<>();

  /**
   * {@code files} is empty when there is no patch, and {@code diff} is null when there is no base.
   */
  Goals(
      KernelBinary binary,
      Evidence evidence,
      Supplier<CallGraph> graph,
      List<FilePlan> files,
      @Nullable BinaryDiff diff) {
    this.binary = binary;
    this.evidence = evidence;
    this.graph = graph;
    files.forEach(this::addLines);
    for (FilePlan file : files) {
      file.functions().forEach(function -> addFunction(function, diff));
    }
    // Otherwise the remaining differences are the compiler's new choices around the changed lines.
    if (diff != null && (files.isEmpty() || files.stream().anyMatch(FilePlan::indirect))) {
      addDifferences(diff);
    }
    targets.addAll(indirectTargets);
    if (targets.isEmpty()) {
      files.forEach(this::addUnchangedLines);
    }
  }

  LongSet targets() {
    return targets;
  }

  /** The differing code of the functions that have no changed line. */
  LongSet indirectTargets() {
    return indirectTargets;
  }

  /**
   * Each changed function, or changed variable, with the points that show it was entered or used.
   */
  Map<String, LongSet> functions() {
    return functions;
  }

  /** Whether booting runs a changed function, or uses a changed variable. */
  boolean runsAtBoot(String name) {
    return atBoot.contains(name);
  }

  private void addLines(FilePlan file) {
    for (LinePlan plan : file.lines().values()) {
      if (plan instanceof LinePlan.Watched watched) {
        targets.addAll(watched.evidence());
      }
    }
  }

  private void addUnchangedLines(FilePlan file) {
    for (LinePlan plan : file.lines().values()) {
      if (plan instanceof LinePlan.Unchanged(LongSet points)) {
        targets.addAll(points);
      }
    }
  }

  /** Where no changed line has code, as with a new signature, aims at whatever differs. */
  private void addFunction(FilePlan.Function function, @Nullable BinaryDiff diff) {
    hosts.addAll(function.hosts());
    if (function.points().isEmpty()
        && function.hosts().stream().noneMatch(host -> lifetime(host) == Lifetime.RUNTIME)) {
      atBoot.add(function.name());
    }
    pointsOf(function.name()).addAll(function.points());
    if (!function.points().isEmpty()
        && function.points().longStream().noneMatch(targets::contains)) {
      for (Symbol host : function.hosts()) {
        IntList blocks = diff == null ? null : diff.functions().get(host);
        targets.addAll(blocks == null ? entryOf(host) : blocksOf(host, blocks));
      }
    }
  }

  private void addDifferences(BinaryDiff diff) {
    diff.functions()
        .forEach((function, blocks) -> {
          if (!hosts.contains(function) && lifetime(function) != Lifetime.EXIT) {
            if (lifetime(function) == Lifetime.BOOT) {
              atBoot.add(function.sourceName());
            }
            indirectTargets.addAll(blocksOf(function, blocks));
            pointsOf(function.sourceName()).addAll(entryOf(function));
          }
        });
    diff.variables()
        .forEach((variable, entries) -> {
          List<LongSet> users = new ArrayList<>(entries.stream().map(this::entryOf).toList());
          for (long user : entries.isEmpty() ? graph.get().users(variable) : new long[0]) {
            Symbol function = binary.symbols().functionAt(user);
            if (function != null) {
              users.add(blocksOf(function, IntList.of(binary.flow(function).blockAt(user))));
            }
          }
          if (Lifetime.of(binary, variable) == Lifetime.BOOT) {
            atBoot.add(variable.sourceName());
          }
          users.forEach(indirectTargets::addAll);
          users.forEach(pointsOf(variable.sourceName())::addAll);
        });
  }

  private Lifetime lifetime(Symbol function) {
    return graph.get().lifetime(function);
  }

  private LongSet pointsOf(String function) {
    return functions.computeIfAbsent(function, name -> new LongOpenHashSet());
  }

  private LongSet entryOf(Symbol function) {
    return blocksOf(function, IntList.of(binary.flow(function).entry()));
  }

  private LongSet blocksOf(Symbol function, IntList blocks) {
    LongSet points = new LongOpenHashSet();
    if (lifetime(function) == Lifetime.RUNTIME) {
      ControlFlow flow = binary.flow(function);
      blocks.forEach((int block) -> points.addAll(evidence.ofBlock(flow, block)));
    }
    return points;
  }
}
