package syzdiff.kernel.crash;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.primitives.Longs;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.InlinedCall;
import syzdiff.patchfocus.dwarf.SourceLine;

/** Finds printed frames in a vmlinux's debug information, and remembers them. */
final class FramePlaces {
  /** The guest chooses the addresses, so what is remembered of them has a limit. */
  private static final int MAX_REMEMBERED = 50_000;

  /** The innermost line of an address, and the inlined calls that lead there, innermost first. */
  record Place(SourceLine line, List<InlinedCall> calls) {}

  private final KernelBinary binary;

  /** Static functions of different files may share a name. */
  private final ListMultimap<String, Symbol> functions = ArrayListMultimap.create(16, 1);

  private final Map<Long, Optional<Place>> known = new HashMap<>();

  FramePlaces(KernelBinary binary) {
    this.binary = binary;
    binary.requireDebugInfo();
    for (Symbol function : binary.symbols().functions()) {
      binary.symbols().parts(function).forEach(part -> functions.put(part.name(), part));
    }
  }

  /** Takes all frames of a report at once, so that each unit is decoded once. */
  Map<PrintedFrame, Place> of(Collection<PrintedFrame> frames) {
    Map<PrintedFrame, Long> addresses = new HashMap<>();
    frames.forEach(frame -> address(frame).ifPresent(address -> addresses.put(frame, address)));
    learn(addresses.values());
    Map<PrintedFrame, Place> places = new HashMap<>();
    addresses.forEach((frame, address) ->
        known.getOrDefault(address, Optional.empty()).ifPresent(place -> places.put(frame, place)));
    return places;
  }

  private void learn(Collection<Long> addresses) {
    if (known.size() > MAX_REMEMBERED) {
      known.clear();
    }
    Set<Long> wanted = new HashSet<>(addresses);
    wanted.removeAll(known.keySet());
    Map<Long, SourceLine> lines = binary.debugInfo().linesAt(Longs.toArray(wanted));
    Map<Long, List<InlinedCall>> calls = binary.debugInfo().inlinedAt(wanted);
    for (Long address : wanted) {
      known.put(
          address,
          Optional.ofNullable(lines.get(address))
              .map(line -> new Place(line, calls.getOrDefault(address, List.of()))));
    }
  }

  /** The size that the kernel prints includes the padding up to the next symbol. */
  private Optional<Long> address(PrintedFrame frame) {
    // A return address belongs to the line after the call, or even to the next function.
    long offset = frame.exact() || frame.offset() == 0 ? frame.offset() : frame.offset() - 1;
    Predicate<Symbol> isInPlace = symbol -> binary.isInModule(symbol.address()) == frame.inModule();
    return functions.get(frame.symbol()).stream()
        .filter(function -> function.size() <= frame.size())
        .filter(isInPlace)
        .max(Comparator.comparingLong(Symbol::size))
        .or(() -> binary.symbols().named(frame.symbol()).filter(isInPlace))
        .map(symbol -> symbol.address() + offset);
  }
}
