package syzdiff.app.cli;

import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.app.text.PlainText;

/** Prints a {@link FocusPlan} for people. */
record FocusPrinter(PrintWriter out) {
  /** The JSON form has the full lists. */
  private static final int MAX_LISTED = 12;

  void print(FocusPlan plan) {
    for (FocusPlan.File file : plan.files()) {
      List<FocusPlan.Line> states = file.states();
      line(file.path() + ": " + (file.lines().isEmpty() ? "no lines" : ranges(file.lines())));
      for (FocusPlan.Line line : states == null ? List.<FocusPlan.Line>of() : states) {
        state(line.line(), line.state(), line.note());
      }
    }
    FocusPlan.Kernel kernel = plan.kernel();
    if (kernel != null) {
      printRemoved(kernel.removed());
      list("Functions", kernel.functions().stream());
      list(
          "Renamed",
          kernel.renames().entrySet().stream().map(e -> e.getValue() + " to " + e.getKey()));
      list("Nearest calls", kernel.calls().stream().map(c -> c.name() + " (" + c.distance() + ")"));
      list("Constants", kernel.constants().stream().map(value -> "0x" + Long.toHexString(value)));
      line("Areas:");
      for (FocusPlan.Area area : kernel.areas()) {
        String weight = BigDecimal.valueOf(area.weight()).stripTrailingZeros().toPlainString();
        line("  %-18s weight %-3s points %d".formatted(area.name(), weight, area.points()));
      }
      kernel.notices().forEach(notice -> line("Note: " + notice));
      kernel.disagreements().forEach(why -> line("Cannot be clean: " + why));
    }
  }

  private void printRemoved(List<FocusPlan.Removed> lines) {
    String path = null;
    for (FocusPlan.Removed removed : lines) {
      if (!removed.path().equals(path)) {
        path = removed.path();
        line(path + ", removed from base:");
      }
      state(
          removed.line(),
          removed.state() + (removed.required() ? ", required" : ""),
          removed.note());
    }
  }

  private void state(int number, String state, @Nullable String note) {
    line("%7d  %s%s".formatted(number, state, note == null ? "" : ": " + note));
  }

  private void list(String label, Stream<String> stream) {
    List<String> items = stream.toList();
    int shown = Math.min(items.size(), MAX_LISTED);
    if (shown > 0) {
      String more = shown < items.size() ? " and " + (items.size() - shown) + " more" : "";
      line(label + ": " + String.join(", ", items.subList(0, shown)) + more);
    }
  }

  private static String ranges(List<Integer> lines) {
    List<String> ranges = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < lines.size(); i++) {
      if (i + 1 == lines.size() || lines.get(i + 1) > lines.get(i) + 1) {
        ranges.add(lines.get(first) + (first == i ? "" : "-" + lines.get(i)));
        first = i + 1;
      }
    }
    return String.join(", ", ranges);
  }

  private void line(String text) {
    out.println(PlainText.line(text));
  }
}
