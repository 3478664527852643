package syzdiff.patchfocus.compare;

import com.google.common.collect.Maps;
import it.unimi.dsi.fastutil.ints.IntList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Section;
import syzdiff.patchfocus.binary.Symbol;

/** Pairs the symbols of two builds and compares each pair. */
final class Differ {
  /** Variables that describe the build or the source text, rather than behaviour. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "linux_(proc_)?banner|init_uts_ns|kernel_(config|headers)_data|__UNIQUE_ID|__func__"
              + "|kallsyms_(addresses|offsets|relative_base|num_syms|names|markers|token_|seqs_of)"
              + "|_entry(_ptr)?\\.|_note_|__initcall_|__addressable|__kstrtab|__ksymtab|__crc_"
              + "|vermagic|_kbl_addr");

  /** The constructors that register a file's variables with KASAN. */
  private static final Pattern CONSTRUCTORS = Pattern.compile("_sub_[ID]_|asan\\.module_");

  /** Unrelated kernel functions of any size share well under half of their blocks. */
  private static final double MIN_RENAME_SIMILARITY = 0.6;

  /** Finding renames is quadratic, and a patch that replaces more functions is no mere rename. */
  private static final int MAX_RENAME_PAIRS = 40_000;

  private final Names patched;
  private final Names base;
  private final CodeComparison comparison;

  Differ(KernelBinary patched, KernelBinary base, LineEdits edits) {
    this.patched = new Names(patched);
    this.base = new Names(base);
    comparison = new CodeComparison(this.patched, this.base, edits);
  }

  BuildComparison run() {
    Map<String, Symbol> oldFunctions = functionsOf(base);
    Map<String, Symbol> newFunctions = functionsOf(patched);
    Map<String, String> renames = findRenames(newFunctions, oldFunctions);
    renames.forEach(patched::rename);

    Map<Symbol, IntList> functions = new LinkedHashMap<>();
    Map<Symbol, IntList> inBase = new LinkedHashMap<>();
    Map<Symbol, Symbol> rewritten = new LinkedHashMap<>();
    newFunctions = renames.isEmpty() ? newFunctions : functionsOf(patched);
    Names.pairNamesakes(
        newFunctions,
        oldFunctions,
        (ours, theirs) -> comparison.compare(ours, theirs) == CodeComparison.Likeness.SAME);
    newFunctions.forEach((key, function) -> {
      Symbol old = oldFunctions.remove(key);
      if (old == null) {
        functions.put(function, orEntry(IntList.of(), patched, function));
        return;
      }
      CodeComparison.Likeness likeness = comparison.compare(function, old);
      if (likeness != CodeComparison.Likeness.SAME) {
        BlockPrints ours = BlockPrints.of(patched, function);
        BlockPrints theirs = BlockPrints.of(base, old);
        functions.put(function, orEntry(ours.missingFrom(theirs), patched, function));
        inBase.put(old, orEntry(theirs.missingFrom(ours), base, old));
      }
      if (likeness == CodeComparison.Likeness.OTHER_INSTRUCTIONS) {
        rewritten.put(function, old);
      }
    });
    oldFunctions.values().forEach(gone -> inBase.put(gone, orEntry(IntList.of(), base, gone)));

    Map<Symbol, List<Symbol>> variables = new LinkedHashMap<>();
    Map<String, Symbol> oldVariables = variablesOf(base);
    Map<String, Symbol> newVariables = variablesOf(patched);
    Names.pairNamesakes(
        newVariables, oldVariables, (ours, theirs) -> compare(ours, theirs).isEmpty());
    newVariables.forEach((key, variable) ->
        Optional.ofNullable(oldVariables.get(key))
            .flatMap(old -> compare(variable, old))
            .ifPresent(entries -> variables.put(variable, entries)));
    boolean otherwise =
        !oldFunctions.isEmpty()
            || !oldVariables.keySet().equals(newVariables.keySet())
            || (functions.isEmpty() && unnamedCodeDiffers());
    return new BuildComparison(
        new BinaryDiff(functions, variables, renames, otherwise),
        new BinaryDiff(inBase, Map.of(), Map.of(), otherwise),
        rewritten);
  }

  private static IntList orEntry(IntList blocks, Names build, Symbol function) {
    return blocks.isEmpty() ? IntList.of(build.binary().flow(function).entry()) : blocks;
  }

  private Map<String, String> findRenames(Map<String, Symbol> ours, Map<String, Symbol> theirs) {
    Map<String, Symbol> added = Maps.filterKeys(ours, key -> !theirs.containsKey(key));
    List<Symbol> removed =
        List.copyOf(Maps.filterKeys(theirs, key -> !ours.containsKey(key)).values());
    Map<String, String> renames = new TreeMap<>();
    if ((long) added.size() * removed.size() > MAX_RENAME_PAIRS) {
      return renames;
    }
    Map<Symbol, BlockPrints> candidates =
        new LinkedHashMap<>(Maps.toMap(removed, old -> BlockPrints.of(base, old)));
    for (Symbol function : added.values()) {
      BlockPrints prints = BlockPrints.of(patched, function);
      Symbol best = null;
      double bestSimilarity = MIN_RENAME_SIMILARITY;
      for (Map.Entry<Symbol, BlockPrints> old : candidates.entrySet()) {
        double similarity = prints.similarity(old.getValue());
        if (similarity > bestSimilarity) {
          best = old.getKey();
          bestSimilarity = similarity;
        }
      }
      if (best != null && !best.sourceName().equals(function.sourceName())) {
        renames.put(function.sourceName(), best.sourceName());
        candidates.remove(best);
      }
    }
    return renames;
  }

  /** Empty if the variables are the same; otherwise the functions that the new one gained. */
  private Optional<List<Symbol>> compare(Symbol variable, Symbol old) {
    ByteBuffer ours = patched.binary().image().read(variable.address(), variable.size());
    ByteBuffer theirs = base.binary().image().read(old.address(), old.size());
    int common = Math.min(ours.limit(), theirs.limit());
    int words = common & ~7;
    boolean differs =
        variable.size() != old.size()
            || !ours.slice(words, common - words).equals(theirs.slice(words, common - words));
    List<Symbol> entries = new ArrayList<>();
    for (int at = 0; at + 8 <= ours.limit(); at += 8) {
      long value = ours.getLong(at);
      long other = at < words ? theirs.getLong(at) : 0;
      if ((value != other || patched.isAddress(value))
          && !comparison.sameTarget(value, other)
          && !comparison.differsByLineShift(value, other)) {
        differs = true;
        Optional.ofNullable(patched.binary().symbols().functionAt(value)).ifPresent(entries::add);
      }
    }
    return differs ? Optional.of(entries) : Optional.empty();
  }

  /** Assembly entry code has no function symbols. */
  private boolean unnamedCodeDiffers() {
    for (Section section : patched.binary().image().sections()) {
      ByteBuffer ours = section.bytes();
      if (!section.name().equals(".text")) {
        continue;
      }
      ByteBuffer theirs = base.binary().image().read(section.address(), section.size());
      if (theirs.limit() != ours.limit()) {
        return true;
      }
      for (int at = 0; at < ours.limit(); at++) {
        if (ours.get(at) != theirs.get(at)
            && patched.binary().symbols().at(section.address() + at) == null) {
          return true;
        }
      }
    }
    return false;
  }

  private static Map<String, Symbol> functionsOf(Names build) {
    return build.index(without(CONSTRUCTORS, build.binary().symbols().functions()));
  }

  private static Map<String, Symbol> variablesOf(Names build) {
    return build.index(without(BOOKKEEPING, build.binary().symbols().variables()));
  }

  private static List<Symbol> without(Pattern names, List<Symbol> symbols) {
    return symbols.stream().filter(s -> !names.matcher(s.name()).lookingAt()).toList();
  }
}
