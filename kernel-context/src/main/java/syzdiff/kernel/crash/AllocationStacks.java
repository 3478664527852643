package syzdiff.kernel.crash;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import syzdiff.prog.api.Internal;

/** The stack that allocated an object, as a {@link Report} that a {@link Symbolizer} takes. */
@Internal
public final class AllocationStacks {
  private AllocationStacks() {}

  /** The frames are as the kernel prints them. KASAN's own are left out. */
  public static Report report(List<String> stack) {
    List<String> lines =
        stack.stream()
            .dropWhile(
                line -> frame(line).filter(f -> Functions.isReporting(f.function())).isPresent())
            .toList();
    return new Report(
        "",
        List.of(),
        CrashKind.LEAK,
        false,
        lines.stream().flatMap(line -> frame(line).stream()).toList(),
        lines.stream().map(line -> " " + line + "\n").collect(Collectors.joining()));
  }

  /** The innermost changed function, or else the allocator's caller. */
  public static Optional<String> site(Report report) {
    return report.frames().stream()
        .filter(Frame::touched)
        .map(Frame::function)
        .findFirst()
        .or(() ->
            report.frames().stream()
                .map(Frame::function)
                .filter(Functions::canBeGuilty)
                .findFirst())
        .map(Functions::withoutPrefix);
  }

  private static Optional<Frame> frame(String line) {
    return PrintedFrame.ofStackLine(line).map(PrintedFrame::frame);
  }
}
