package syzdiff.patchfocus.focus;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.compare.BuildComparison;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.Kconfig;

/** Finds the differences between two binaries that the series cannot have caused. */
record UnexplainedChanges(
    SeriesSides sides, KernelBinary patched, KernelBinary base, BuildComparison comparison) {
  private static final String ADVICE =
      ". Build both from one tree with one config and compiler, and pass all the patches between"
          + " them";

  Optional<String> find(Kconfig config) {
    if (sides.edited().isEmpty()) {
      return ofNoCode()
          .map(what -> "the patch changes no code, but the kernels differ in " + what + ADVICE);
    }
    // A header or a rule can change any function, and so can a unit at link-time optimisation.
    Set<String> units =
        Stream.of(patched, base)
            .flatMap(binary -> binary.debugInfo().units().stream())
            .map(Unit::path)
            .collect(Collectors.toSet());
    if (!units.containsAll(sides.edited()) || config.isOn("CONFIG_LTO")) {
      return Optional.empty();
    }
    Map<String, Boolean> affected = new HashMap<>();
    List<String> names = new ArrayList<>();
    comparison
        .rewritten()
        .forEach((ours, theirs) -> {
          Optional<String> unit = patched.debugInfo().unitAt(ours.address()).map(Unit::path);
          if (unit.isPresent()
              && unit.equals(base.debugInfo().unitAt(theirs.address()).map(Unit::path))
              && !affected.computeIfAbsent(unit.get(), this::isAffected)) {
            names.add(ours.sourceName());
          }
        });
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "the kernels differ in code that the patch does not touch: "
                + PatchCoverage.some(names)
                + ADVICE);
  }

  /** A few units include another whole, to build it a second time with other macros. */
  private boolean isAffected(String unit) {
    String text = sides.patched().text(unit);
    return text.isEmpty()
        || sides.patchedLines().containsKey(unit)
        || sides.patchedLines().keySet().stream().anyMatch(UnexplainedChanges::isHeader)
        || sides.edited().stream()
            .anyMatch(path -> text.contains(path.substring(path.lastIndexOf('/') + 1) + '"'));
  }

  /** Even a new comment in a header moves the line numbers of its inline functions. */
  private static boolean isHeader(String path) {
    return path.endsWith(".h") && FileKind.of(path) == FileKind.SOURCE;
  }

  private Optional<String> ofNoCode() {
    List<String> names =
        Stream.of(
                comparison.patched().functions().keySet(),
                comparison.base().functions().keySet(),
                comparison.patched().variables().keySet())
            .flatMap(Set::stream)
            .map(Symbol::sourceName)
            .distinct()
            .toList();
    if (!names.isEmpty()) {
      return Optional.of(PatchCoverage.some(names));
    }
    // A line number can be part of a variable's name, and its length can move all data.
    return comparison.patched().isEmpty() || !sides.lineShifts().isEmpty()
        ? Optional.empty()
        : Optional.of("their variables or their assembly code");
  }
}
