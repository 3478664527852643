package syzdiff.patchfocus.binary;

import static java.util.stream.Collectors.toSet;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import syzdiff.patchfocus.dwarf.InlinedCall;
import syzdiff.patchfocus.dwarf.SourceLine;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Preemption;

/** Names the instructions at which a call can be stopped, and finds them again by name. */
@Internal
public final class PreemptionPoints {
  /**
   * @param functions the function that it is compiled into, and all that are inlined there
   */
  @Internal
  public record Point(Preemption preemption, Set<String> functions) {}

  private record Frame(String function, SourceLine line) {}

  private PreemptionPoints() {}

  /** By address, for those that have a line. Each is named for the instruction before it. */
  public static Map<Long, Point> at(KernelBinary binary, Collection<Long> addresses) {
    Set<Long> before = addresses.stream().map(address -> address - 1).collect(toSet());
    Long2ObjectMap<SourceLine> lines =
        binary.debugInfo().linesAt(before.stream().mapToLong(Long::longValue).toArray());
    Map<Long, List<InlinedCall>> chains = binary.debugInfo().inlinedAt(before);
    Map<Long, Point> points = new HashMap<>();
    for (long address : addresses) {
      Symbol symbol = binary.symbols().at(address);
      SourceLine line = lines.get(address - 1);
      if (symbol == null || line == null) {
        continue;
      }
      List<Frame> frames = new ArrayList<>();
      for (InlinedCall call : chains.getOrDefault(address - 1, List.of())) {
        frames.add(new Frame(call.callee(), line));
        line = call.from();
      }
      frames.add(new Frame(symbol.sourceName(), line));
      // A line of a header, such as that of READ_ONCE, tells a reader little.
      Frame shown =
          frames.stream()
              .filter(frame -> frame.line().path().endsWith(".c"))
              .findFirst()
              .orElse(frames.getLast());
      Preemption preemption =
          new Preemption(
              shown.function(),
              shown.line().path(),
              shown.line().line(),
              symbol.name(),
              (int) (address - symbol.address()));
      if (Preemption.parse(preemption.text()).isPresent()) {
        points.put(
            address,
            new Point(preemption, new TreeSet<>(frames.stream().map(Frame::function).toList())));
      }
    }
    return points;
  }

  /** Those that a call with this coverage has passed. */
  public static Collection<Point> passed(KernelBinary binary, long[] coverage) {
    return at(
            binary,
            SharedAccesses.covered(binary, coverage).values().stream()
                .flatMap(List::stream)
                .map(SharedAccesses.Access::next)
                .toList())
        .values();
  }

  /** Its address, if the kernel has the symbol. In another build that is some other instruction. */
  public static OptionalLong locate(KernelBinary binary, Preemption preemption) {
    List<Long> addresses =
        binary.symbols().allNamed(preemption.symbol()).stream()
            .filter(symbol -> symbol.function() && preemption.offset() < symbol.size())
            .map(symbol -> symbol.address() + preemption.offset())
            .toList();
    if (addresses.size() < 2) {
      return addresses.stream().mapToLong(Long::longValue).findFirst();
    }
    return at(binary, addresses).entrySet().stream()
        .filter(point -> point.getValue().preemption().file().equals(preemption.file()))
        .mapToLong(Map.Entry::getKey)
        .min();
  }
}
