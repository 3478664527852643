package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LineMapper;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.CFile;
import syzdiff.patchfocus.source.SourceTree;

/**
 * A changed macro runs where it is used, so its lines get the coverage points of those places.
 *
 * @param mapper one of its own, since a mapper remembers the lines that it was last given
 */
record MacroUses(
    KernelBinary binary, SourceTree tree, Evidence evidence, BinaryDiff diff, LineMapper mapper) {
  private static final LinePlan MACRO = new LinePlan.Definition(true);

  /** Each name is searched for in the source of all differing code, so both have a limit. */
  private static final int MAX_NAMES = 64;

  private static final int MAX_FUNCTIONS = 200;

  /** The same plans. A macro stays a definition if none of its uses can be placed. */
  List<FilePlan> watch(List<FilePlan> files) {
    Set<String> macros = new HashSet<>();
    for (FilePlan file : files) {
      file.lines().keySet().forEach(line -> macroAt(file, line).ifPresent(macros::add));
    }
    if (macros.isEmpty() || macros.size() > MAX_NAMES || diff.functions().size() > MAX_FUNCTIONS) {
      return files;
    }
    Map<String, String> texts = new HashMap<>();
    sourcesOfDifferences().forEach(path -> texts.put(path, tree.text(path)));
    files.forEach(file -> texts.computeIfAbsent(file.path(), tree::text));
    Map<String, Set<SourceLine>> uses = new HashMap<>();
    macros.forEach(macro -> uses.put(macro, usesOf(macro, texts)));
    Map<SourceLine, LongSet> placed = place(uses);
    LongSet differing = differingPoints();
    Map<String, LongSet> points = new HashMap<>();
    uses.forEach((macro, lines) -> {
      LongSet all = new LongOpenHashSet();
      lines.forEach(line -> all.addAll(placed.getOrDefault(line, LongSet.of())));
      // A macro may have branches. The changed line is in the one that differs.
      if (all.longStream().anyMatch(differing::contains)) {
        all.retainAll(differing);
      }
      points.put(macro, all);
    });
    return files.stream().map(file -> watch(file, points)).toList();
  }

  private FilePlan watch(FilePlan file, Map<String, LongSet> points) {
    Map<String, List<ChangedLine>> byMacro = new HashMap<>();
    for (ChangedLine line : file.lines().keySet()) {
      macroAt(file, line)
          .ifPresent(macro -> byMacro.computeIfAbsent(macro, key -> new ArrayList<>()).add(line));
    }
    SequencedMap<ChangedLine, LinePlan> plans = new LinkedHashMap<>(file.lines());
    byMacro.forEach((macro, lines) -> {
      LongSet own = points.getOrDefault(macro, LongSet.of());
      if (!own.isEmpty()) {
        // Debug information files all of a macro's code under one line, that of its use.
        lines.forEach(line -> plans.put(line, new LinePlan.Watched(own, lines.size() == 1)));
      }
    });
    return new FilePlan(file.path(), plans, file.functions(), file.indirect());
  }

  private Optional<String> macroAt(FilePlan file, ChangedLine line) {
    return MACRO.equals(file.lines().get(line))
        ? tree.file(file.path()).macroAt(line.line())
        : Optional.empty();
  }

  /** The units of the differing functions, and the headers that their differing blocks are from. */
  private Set<String> sourcesOfDifferences() {
    Set<String> paths = new HashSet<>();
    LongSet addresses = new LongOpenHashSet();
    diff.functions()
        .forEach((function, blocks) -> {
          binary.debugInfo().unitAt(function.address()).ifPresent(unit -> paths.add(unit.path()));
          ControlFlow flow = binary.flow(function);
          blocks.forEach((int block) -> {
            addresses.add(flow.starts()[block]);
            addresses.add(flow.ends()[block] - 1);
          });
        });
    binary
        .debugInfo()
        .linesAt(addresses.toLongArray())
        .values()
        .forEach(at -> paths.add(at.path()));
    return paths;
  }

  /** The lines of functions that name the macro, or another macro that is built on it. */
  private Set<SourceLine> usesOf(String macro, Map<String, String> texts) {
    Set<SourceLine> uses = new HashSet<>();
    Set<String> names = new HashSet<>(Set.of(macro));
    Deque<String> pending = new ArrayDeque<>(names);
    while (!pending.isEmpty() && names.size() <= MAX_NAMES) {
      String name = pending.pop();
      Pattern word = Pattern.compile("\\b" + name + "\\b");
      texts.forEach((path, text) -> {
        if (text.contains(name)) {
          CFile file = tree.file(path);
          IntStream.rangeClosed(1, file.size())
              .filter(
                  line -> file.code(line).contains(name) && word.matcher(file.code(line)).find())
              .forEach(line -> {
                file.macroAt(line).filter(names::add).ifPresent(pending::add);
                if (!file.isDirective(line) && file.functionAt(line).isPresent()) {
                  uses.add(new SourceLine(path, line));
                }
              });
        }
      });
    }
    return uses;
  }

  private Map<SourceLine, LongSet> place(Map<String, Set<SourceLine>> uses) {
    Map<String, Set<Integer>> numbers = new TreeMap<>();
    uses.values().stream()
        .flatMap(Set::stream)
        .forEach(
            use -> numbers.computeIfAbsent(use.path(), key -> new TreeSet<>()).add(use.line()));
    Map<String, List<ChangedLine>> lines = new TreeMap<>();
    numbers.forEach((path, own) ->
        lines.put(path, own.stream().map(line -> new ChangedLine(line, "", true)).toList()));
    Map<SourceLine, LongSet> placed = new HashMap<>();
    for (FilePlan file : mapper.map(lines, lines.keySet())) {
      file.lines()
          .forEach((line, plan) -> {
            if (plan instanceof LinePlan.Watched watched && watched.exact()) {
              placed.put(new SourceLine(file.path(), line.line()), watched.evidence());
            }
          });
    }
    return placed;
  }

  private LongSet differingPoints() {
    LongSet points = new LongOpenHashSet();
    diff.functions()
        .forEach((function, blocks) ->
            blocks.forEach(
                (int block) -> points.addAll(evidence.ofBlock(binary.flow(function), block))));
    return points;
  }
}
