package syzdiff.patchfocus.focus;

import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.compare.BinaryDiff;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.patchfocus.flow.Evidence;
import syzdiff.patchfocus.guards.ChangedCheck;
import syzdiff.patchfocus.guards.Guard;
import syzdiff.patchfocus.lines.CheckPlan;
import syzdiff.patchfocus.lines.FilePlan;
import syzdiff.patchfocus.lines.LineMapper;
import syzdiff.patchfocus.lines.LinePlan;
import syzdiff.patchfocus.lines.SeriesSides;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.Kconfig;

/** Maps the removed lines of a series, and the checks among them, to the base kernel. */
final class RemovedCodeMapper {
  private static final Pattern IF = Pattern.compile("\\s*+(}\\s*+else\\s++)?if\\s*+\\(.*");

  private final SeriesSides sides;
  private final KernelBinary base;
  private final Evidence evidence = new Evidence();
  private final LineMapper mapper;
  private final List<FilePlan> files;

  RemovedCodeMapper(
      SeriesSides sides, KernelBinary base, Kconfig config, @Nullable BinaryDiff diff) {
    this.sides = sides;
    this.base = base;
    mapper = new LineMapper(base, sides.base(), config, evidence, diff);
    Map<String, List<ChangedLine>> removed = new LinkedHashMap<>();
    sides
        .baseLines()
        .forEach((path, lines) -> {
          if (sides.edited().contains(path) && FileKind.of(path) == FileKind.SOURCE) {
            removed.put(path, lines.stream().filter(ChangedLine::added).toList());
          }
        });
    removed.values().removeIf(List::isEmpty);
    files = removed.isEmpty() ? List.of() : mapper.map(removed, sides.edited());
  }

  /** The constants that a condition of base compares with. */
  LongList constants(String path, Guard guard) {
    return mapper.guards(path).constants(guard);
  }

  RemovedCode map(List<ChangedCheck> changes) {
    Map<SourceLine, CheckPlan> checks = new HashMap<>();
    LongSet functionPoints = new LongOpenHashSet();
    Map<SourceLine, LinePlan> plans = new HashMap<>();
    for (FilePlan file : files) {
      file.lines()
          .forEach((line, plan) -> {
            SourceLine place = new SourceLine(file.path(), line.line());
            plans.put(place, plan);
            if (isUnreadableCheck(file.path(), line, plan)) {
              checks.put(
                  place, new CheckPlan.Invisible("a check, whose branch only kernel_src can show"));
            }
          });
    }
    for (ChangedCheck change : changes) {
      SourceLine place = new SourceLine(change.path(), change.line());
      LinePlan line = plans.get(place);
      if (line != null && !(line instanceof LinePlan.NotBuilt)) {
        CheckPlan plan = plan(change, line);
        checks.put(place, plan);
        if (plan instanceof CheckPlan.Required required) {
          required.hosts().forEach(host -> functionPoints.addAll(base.pointsOf(host)));
        }
      }
    }
    return new RemovedCode(files, checks, evidence.inferences(), functionPoints);
  }

  private CheckPlan plan(ChangedCheck change, LinePlan line) {
    return switch (change) {
      case ChangedCheck.Branching check -> mapper.guards(check.path()).map(check);
      case ChangedCheck.Excused check -> new CheckPlan.Waived(check.why());
      case ChangedCheck.Branchless check ->
          line instanceof LinePlan.Watched || line instanceof LinePlan.Definition
              ? new CheckPlan.Invisible(check.what() + ": KCOV cannot tell when it applies")
              : new CheckPlan.Waived(check.what() + " that no program can meet");
    };
  }

  /** Without the source, only a line that the series adds again shows that a check stays. */
  private boolean isUnreadableCheck(String path, ChangedLine line, LinePlan plan) {
    return plan instanceof LinePlan.Watched
        && sides.base().file(path).size() == 0
        && IF.matcher(line.text()).matches()
        && sides.patchedLines().getOrDefault(path, List.of()).stream()
            .noneMatch(added -> added.added() && added.text().strip().equals(line.text().strip()));
  }
}
