package syzdiff.patchfocus.focus;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.fuzzer.aim.FocusArea;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.prog.error.UserException;

/** Turns files, functions and the user's filters into weighted sets of coverage points. */
record Areas(KernelBinary binary) {
  /** Programs that reach a changed line get about two thirds of the picks once there are any. */
  private static final double LINES_WEIGHT = 24;

  private static final double FUNCTIONS_WEIGHT = 8;

  /** These three are syzkaller's. */
  private static final double FILES_WEIGHT = 3;

  private static final double INCLUDERS_WEIGHT = 2;
  private static final double REST_WEIGHT = 1;

  /** The areas of changed lines and changed functions, where they have points. */
  static List<FocusArea> ofCode(LongSet targets, LongSet neighbourhood) {
    return withPoints(
        new FocusArea("changed lines", LINES_WEIGHT, targets),
        new FocusArea("changed functions", FUNCTIONS_WEIGHT, neighbourhood));
  }

  /**
   * The areas of changed files and their includers, the user's own, and the rest of the kernel. A
   * user who lists areas and gives no patch gets only those.
   */
  List<FocusArea> ofFiles(Set<String> files, Set<String> includers, List<AreaFilter> filters) {
    List<FocusArea> areas =
        withPoints(
            new FocusArea("changed files", FILES_WEIGHT, ofUnits(files::contains)),
            new FocusArea("includers", INCLUDERS_WEIGHT, ofUnits(includers::contains)));
    filters.forEach(filter -> areas.add(of(filter)));
    if ((filters.isEmpty() || !files.isEmpty())
        && areas.stream().noneMatch(a -> a.points().isEmpty())) {
      areas.add(new FocusArea("everything else", REST_WEIGHT, LongSet.of()));
    }
    return areas;
  }

  private static List<FocusArea> withPoints(FocusArea... areas) {
    List<FocusArea> kept = new ArrayList<>(List.of(areas));
    kept.removeIf(area -> area.points().isEmpty());
    return kept;
  }

  private FocusArea of(AreaFilter filter) {
    LongSet points = new LongOpenHashSet();
    for (String expression : filter.files()) {
      binary.requireDebugInfo();
      Pattern pattern = compile(filter, expression);
      points.addAll(ofUnits(path -> pattern.matcher(path).find()));
    }
    for (String expression : filter.functions()) {
      Pattern pattern = compile(filter, expression);
      for (Symbol function : binary.symbols().functions()) {
        if (pattern.matcher(function.sourceName()).find()) {
          points.addAll(binary.pointsOf(function));
        }
      }
    }
    filter.pcFiles().forEach(file -> addListed(file, points));
    boolean filters =
        filter.files().size() + filter.functions().size() + filter.pcFiles().size() > 0;
    if (filters && points.isEmpty() && binary.hasKcov()) {
      throw new UserException(
          "the focus area \"%s\" matches no instrumented code. Check its filter against the kernel."
              .formatted(filter.name()));
    }
    return new FocusArea(filter.name(), filter.weight(), points);
  }

  private LongSet ofUnits(Predicate<String> wanted) {
    LongSet points = new LongOpenHashSet();
    for (Unit unit : binary.debugInfo().units()) {
      if (wanted.test(unit.path())) {
        unit.ranges().forEach(range -> points.addAll(binary.pointsIn(range.start(), range.end())));
      }
    }
    return points;
  }

  /** Tools list either the address of KCOV's call or the one after it, so both are accepted. */
  private void addListed(Path file, LongSet points) {
    try {
      for (String line : Files.readAllLines(file)) {
        if (!line.isBlank()) {
          long address =
              Long.parseUnsignedLong(line.strip().split("[\\s:]")[0].replace("0x", ""), 16);
          points.addAll(binary.pointsIn(address - 1, address + 5));
        }
      }
    } catch (IOException | NumberFormatException e) {
      throw new UserException(
          "cannot read %s (%s). It must hold one address such as 0xffffffff81000005 on each line."
              .formatted(file, e),
          e);
    }
  }

  private static Pattern compile(AreaFilter filter, String expression) {
    try {
      return Pattern.compile(expression);
    } catch (PatternSyntaxException e) {
      throw new UserException("the focus area \"" + filter.name() + "\": " + e.getMessage(), e);
    }
  }
}
