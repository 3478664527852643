package syzdiff.kernel.crash;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.crash.Header.Stack;

/**
 * The stack that a report is about.
 *
 * @param frames innermost first
 * @param found whether the report has a stack, beyond the one address of its header or registers
 * @param mixed whether another stack was printed into it
 */
record Trace(List<Frame> frames, boolean found, boolean mixed) {
  static final String HEADING = "Call Trace:";

  /** A heading that so many lines follow with no frame among them has lost its stack. */
  private static final int MAX_LINES_BEFORE_FRAME = 15;

  static Trace of(Oops oops) {
    List<String> lines = oops.body().stream().map(ConsoleLine::message).toList();
    Trace trace = oops.header().stack() == Stack.FIRST_FRAMES ? firstFrames(lines) : called(lines);
    if (!trace.frames.isEmpty()) {
      return trace;
    }
    // Without a stack, the header, or lockdep's list of held locks, may still name a function.
    List<Frame> named =
        lines.stream()
            .filter(line -> line.equals(lines.getFirst()) || line.contains(", at: "))
            .flatMap(line -> PrintedFrame.within(line).stream())
            .map(PrintedFrame::frame)
            .limit(1)
            .toList();
    return new Trace(named, false, trace.mixed);
  }

  private static Trace firstFrames(List<String> lines) {
    List<Frame> frames = new ArrayList<>();
    for (String line : lines) {
      Optional<PrintedFrame> frame = PrintedFrame.ofStackLine(line);
      if (frame.isPresent()) {
        frames.add(frame.get().frame());
      } else if (!frames.isEmpty()) {
        break;
      }
    }
    return new Trace(frames, !frames.isEmpty(), false);
  }

  private static Trace called(List<String> lines) {
    int heading = lines.indexOf(HEADING);
    List<String> before = heading < 0 ? lines : lines.subList(0, heading);
    List<Frame> frames = new ArrayList<>();
    before.stream()
        .flatMap(line -> PrintedFrame.ofStackLine(line).stream())
        .filter(PrintedFrame::exact)
        .findFirst()
        .ifPresent(trapped -> frames.add(trapped.frame()));
    boolean mixed = before.stream().anyMatch(line -> line.startsWith("FAULT_INJECTION: "));
    boolean found = false;
    for (int i = heading + 1; heading >= 0 && i < lines.size(); i++) {
      String line = lines.get(i);
      if (line.equals("</TASK>")
          || (found && line.isEmpty())
          || (!found && i - heading > MAX_LINES_BEFORE_FRAME)) {
        break;
      }
      if (line.equals(HEADING)) {
        mixed = true;
        break;
      }
      Optional<PrintedFrame> printed = PrintedFrame.ofStackLine(line);
      if (printed.isPresent()) {
        found = true;
        Frame frame = printed.get().frame();
        if (!printed.get().exact() || !frames.contains(frame)) {
          frames.add(frame);
        }
      }
    }
    return new Trace(frames, found, mixed);
  }

  /** The frames without those of the detector that printed them. */
  List<Frame> ownFrames() {
    return frames.stream().dropWhile(frame -> Functions.isReporting(frame.function())).toList();
  }
}
