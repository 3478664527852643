package syzdiff.describe.shapes;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.describe.handlers.UserInput;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/** Chooses the values of an integer from the comparisons that a handler makes with it. */
@Internal
public final class Integers {
  private static final int MAX_VALUES = 40;

  /** No check singles these out, so a handler that refuses them all takes only what it names. */
  private static final List<Long> ARBITRARY = List.of(3L, 7L, 24L, 100L, 1000L, 77777L);

  private static final Pattern AMOUNT =
      Pattern.compile("(.*_)?(size|len|length|count|cnt|nr|num)(_.*)?|.*(size|len)");

  private static final Pattern COUNT = Pattern.compile("(.*_)?(count|cnt|nr|num)(_.*)?|size|len");

  private Integers() {}

  static boolean isAmount(String name) {
    return AMOUNT.matcher(name).matches();
  }

  public static TypeShape.Scalar of(String name, CType type, UserInput input) {
    long size = type.size();
    boolean signed = type instanceof CType.Int number && number.signed();
    int unused = Long.SIZE - 8 * (int) size;
    LongUnaryOperator asType = n -> signed ? n << unused >> unused : n << unused >>> unused;
    LongUnaryOperator refusals = n -> input.refusalsOf(asType.applyAsLong(n));

    Set<Long> named = new LinkedHashSet<>();
    input.equalities().forEach(each -> named.add(each.value()));
    if (type instanceof CType.Enumeration enumeration) {
      named.addAll(enumeration.constants().values());
    }
    long bits = input.bits() << unused >>> unused;
    IntStream.range(0, Long.SIZE)
        .filter(i -> (bits >>> i & 1) != 0)
        .forEach(i -> named.add(1L << i));
    Set<Long> edges = new LinkedHashSet<>();
    input.bounds().forEach(bound -> edges.addAll(List.of(bound, bound - 1, bound + 1)));

    List<Long> candidates =
        new ArrayList<>(COUNT.matcher(name).matches() ? List.of(1L, 0L) : List.of(0L, 1L));
    candidates.addAll(named);
    candidates.addAll(edges);
    long usual =
        candidates.stream().min(Comparator.comparingLong(refusals::applyAsLong)).orElseThrow();
    LongPredicate accepted = n -> refusals.applyAsLong(n) <= refusals.applyAsLong(usual);

    boolean closed =
        Stream.of(ARBITRARY, edges)
            .flatMap(Collection::stream)
            .noneMatch(n -> accepted.test(n) && !named.contains(n) && (n & ~bits) != 0);
    Stream<Long> listed =
        closed
            ? candidates.stream()
                .filter(n -> accepted.test(n) && (n != 1 || named.contains(n) || n == usual))
            : Stream.concat(named.stream(), edges.stream().filter(n -> Math.abs(n) > 2));
    List<Long> values = listed.distinct().limit(MAX_VALUES).toList();

    // A value that the handler refuses tests nothing but the refusal.
    long largest = -1L >>> (unused + 1);
    List<Long> boundaries =
        Stream.of(edges, List.of(1L, 0L), named, List.of(-1L, largest, 2L, largest + 1))
            .flatMap(Collection::stream)
            .filter(n -> input.isTouched() && accepted.test(n))
            .map(asType::applyAsLong)
            .filter(n -> n != usual)
            .distinct()
            .toList();
    return new TypeShape.Scalar(
        name,
        size,
        type instanceof CType.Int number && number.bigEndian() && size > 1,
        values,
        closed ? TypeShape.Listing.CLOSED : TypeShape.Listing.OPEN,
        usual,
        boundaries);
  }
}
