package syzdiff.describe.netlink.message;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One choice in a message: whether an attribute is there, its size, or a number in it. A sample is
 * an array with a value for each leaf.
 */
final class Leaf {
  private static final List<Long> PLAUSIBLE =
      List.of(1L, 0L, 2L, 3L, 4L, 8L, 16L, 64L, 100L, 255L, 1000L, 65535L, 1L << 20, 0xffffffffL);
  private static final int MAX_CANDIDATES = 48;

  final Attribute owner;
  final int bytes;

  /** Constants that the handler tests it for. */
  final Set<Long> named = new LinkedHashSet<>();

  /** Values at the edges of what the handler compares it with. */
  final Set<Long> edges = new LinkedHashSet<>();

  final List<Refusal> refusals = new ArrayList<>();

  boolean bigEndian;
  boolean signed;

  /** Whether the handler tests single bits of it. */
  boolean hasBits;

  /** Whether the handler looks a device up by it. */
  boolean isDeviceIndex;

  /** The bounds of its policy. */
  long min = Long.MIN_VALUE;

  long max = Long.MAX_VALUE;
  long mask = -1;

  Role role = Role.NONE;

  /** Its place in a sample; negative if hand-written descriptions choose it, or nothing does. */
  int index = -1;

  /** The values worth trying, the most ordinary first. */
  List<Long> candidates = List.of();

  Leaf(Attribute owner, int bytes) {
    this.owner = owner;
    this.bytes = bytes;
  }

  long in(long[] sample) {
    return index < 0 ? Symbolic.NO_VALUE : sample[index];
  }

  /** Chooses the candidates. A member of a struct is ordinarily zero. */
  void settle(long ordinary) {
    Stream<Long> bounds = Stream.of(min, max, mask).filter(v -> v >= 0 && v < Long.MAX_VALUE);
    Stream<Long> bits = Stream.iterate(1L, bit -> bit > 0, bit -> 2 * bit);
    Stream<Long> others =
        Stream.of(
                Stream.of(ordinary),
                named.stream(),
                bounds,
                bits.filter(bit -> mask != -1).limit(Integer.SIZE),
                edges.stream(),
                PLAUSIBLE.stream())
            .flatMap(each -> each);
    candidates =
        Stream.concat(role.values().stream(), role.exclusive() ? Stream.empty() : others)
            .filter(this::allows)
            .distinct()
            .limit(MAX_CANDIDATES)
            .toList();
    candidates = candidates.isEmpty() ? List.of(Math.max(min, 0)) : candidates;
  }

  private boolean allows(long value) {
    int unused = Long.SIZE - Byte.SIZE * bytes;
    boolean fits =
        signed
            ? value << unused >> unused == value
            : value >= 0 && value << unused >>> unused == value;
    return fits && value >= min && value <= max && (value & ~mask) == 0;
  }
}
