package syzdiff.app.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.FunctionCoverage;
import syzdiff.patchfocus.focus.PatchCoverage.LineCoverage;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.focus.RemovedLine;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.Series;

/** The output of {@code focus}. The parts that need a kernel are null without one. */
record FocusPlan(List<File> files, @Nullable Kernel kernel) {
  record File(String path, List<Integer> lines, @Nullable List<Line> states) {}

  record Line(int line, String state, @Nullable String option, @Nullable String note) {}

  record Kernel(
      List<String> functions,
      Map<String, String> renames,
      List<Call> calls,
      List<Area> areas,
      List<Long> constants,
      List<String> notices,
      List<Removed> removed,
      List<String> disagreements) {}

  /** A line of base that the patch removes or changes. */
  record Removed(String path, int line, String state, boolean required, @Nullable String note) {}

  record Call(String name, int distance) {}

  record Area(String name, double weight, int points) {}

  static FocusPlan of(Series series) {
    return new FocusPlan(
        series.changedLines().entrySet().stream()
            .map(file ->
                new File(
                    file.getKey(), file.getValue().stream().map(ChangedLine::line).toList(), null))
            .toList(),
        null);
  }

  static FocusPlan of(PatchFocus focus) {
    PatchCoverage coverage = focus.coverage(point -> null, true);
    Aim aim = focus.aim();
    int allPoints = focus.binary().pointCount();
    List<String> notices = new ArrayList<>(focus.notices());
    focus
        .identicalReason()
        .filter(reason -> !focus.disagreements().contains(reason))
        .ifPresent(notices::add);
    return new FocusPlan(
        coverage.files().stream()
            .map(file ->
                new File(
                    file.path(),
                    file.lines().stream().map(LineCoverage::line).toList(),
                    file.lines().stream().map(FocusPlan::line).toList()))
            .toList(),
        new Kernel(
            coverage.functions().stream().map(FunctionCoverage::name).toList(),
            focus.renames(),
            aim.entryDistances().entrySet().stream()
                .map(entry -> new Call(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingInt(Call::distance).thenComparing(Call::name))
                .toList(),
            aim.areas().stream()
                .map(a ->
                    new Area(
                        a.name(), a.weight(), a.points().isEmpty() ? allPoints : a.points().size()))
                .toList(),
            aim.constants(),
            notices,
            focus.removedCode().coverage(point -> null).stream().map(FocusPlan::removed).toList(),
            focus.disagreements()));
  }

  private static Line line(LineCoverage line) {
    return new Line(line.line(), state(line.state()), line.option(), line.note());
  }

  private static Removed removed(RemovedLine line) {
    return new Removed(line.path(), line.line(), state(line.state()), line.required(), line.note());
  }

  /** No program has run, so only boot code counts as reached. */
  private static String state(PatchCoverage.State state) {
    return switch (state) {
      case REACHED -> "boot";
      case NOT_REACHED -> "target";
      default -> state.name().toLowerCase(Locale.ROOT).replace('_', '-');
    };
  }
}
