package syzdiff.app.debug;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import syzdiff.app.text.PlainText;
import syzdiff.kernel.crash.CrashSite;
import syzdiff.repro.finding.StackFrame;

/** The commands that attach gdb to a guest, with the right sources and a stop at the crash. */
final class GdbScript {
  /** A finding's frames come from a guest, and must not become commands. */
  private static final Pattern PLACE = Pattern.compile("[\\w./+-]++(?::\\d++)?");

  private GdbScript() {}

  /**
   * @param builtFrom where the source was during the build. In the cache, later builds reuse that
   *     folder, so it holds the code of some other kernel.
   */
  static String of(
      Path vmlinux, Optional<Path> builtFrom, Path source, Path socket, List<String> stops) {
    List<String> lines = new ArrayList<>(List.of("file " + quoted(vmlinux)));
    builtFrom.ifPresent(
        tree -> lines.add("set substitute-path " + quoted(tree) + " " + quoted(source)));
    // The full names would still be those of the build.
    lines.add("set filename-display basename");
    lines.add("target remote " + socket);
    lines.add("break panic");
    lines.addAll(stops);
    lines.add("echo The guest is running. Start ./repro in its shell, or press Ctrl-C here.\\n");
    lines.add("continue");
    return String.join("\n", lines) + "\n";
  }

  /**
   * @param frames of the crash, with their lines
   * @param crashedHere whether they are this kernel's. The other one has other line numbers.
   */
  static List<String> stops(CrashSite site, List<StackFrame> frames, boolean crashedHere) {
    if (!PLACE.matcher(site.function()).matches()) {
      return List.of();
    }
    if (!crashedHere) {
      // The patch may have added the function, and an unknown name would end the script.
      return List.of("set breakpoint pending on", "break " + site.function());
    }
    if (site.reportedByCall()) {
      // The line may run many times first. This is the pass that fails.
      return List.of(
          "break show_stack", "commands", "silent", "frame function " + site.function(), "end");
    }
    return List.of(
        "break "
            + frames.stream()
                .filter(frame -> frame.function().equals(site.function()) && frame.file() != null)
                .map(frame -> frame.file() + ":" + frame.line())
                .filter(PLACE.asMatchPredicate())
                .findFirst()
                .orElse(site.function()));
  }

  private static String quoted(Path path) {
    return '"' + PlainText.line(path.toString()).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
