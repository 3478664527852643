package syzdiff.prog.linux;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.StructType;

/** Structs whose fields only make sense together. They are made whole and never edited in part. */
public final class SpecialStructs {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long MICROS_PER_MILLI = 1000;

  /** Short waits. None is below a millisecond: as a timer's period, that would stall the guest. */
  private static final List<Long> MILLIS = List.of(0L, 0L, 1L, 1L, 2L, 10L);

  /** Far enough to stay in the future on any clock. */
  private static final long DISTANT_SECONDS = 4_000_000_000L;

  private static final Map<String, BiFunction<Dice, StructArg, StructArg>> FILLERS =
      Map.of(
          "timespec", (dice, arg) -> time(dice, arg, NANOS_PER_MILLI),
          "timeval", (dice, arg) -> time(dice, arg, MICROS_PER_MILLI),
          "sockaddr_alg", SpecialStructs::algorithmAddress,
          "alg_name",
              (dice, arg) -> algorithm(dice, arg, dice.pick(List.of(CryptoFamily.values()))),
          "alg_aead_name", (dice, arg) -> algorithm(dice, arg, CryptoFamily.AEAD),
          "alg_hash_name", (dice, arg) -> algorithm(dice, arg, CryptoFamily.HASH),
          "alg_skcipher_name", (dice, arg) -> algorithm(dice, arg, CryptoFamily.SKCIPHER));

  private SpecialStructs() {}

  public static boolean isSpecial(StructType type, Direction direction) {
    return direction != Direction.OUT && FILLERS.containsKey(type.name());
  }

  /** Whether the site is a part of a special struct. */
  public static boolean encloses(Site site) {
    Site parent = site.parent();
    return parent != null
        && parent.arg() instanceof StructArg struct
        && isSpecial(struct.type(), struct.direction());
  }

  /** A sensible value for a struct that {@link #isSpecial}. */
  public static StructArg make(Dice dice, StructType type, Direction direction) {
    StructArg blank = (StructArg) Defaults.of(type, direction);
    return requireNonNull(FILLERS.get(type.name())).apply(dice, blank);
  }

  /** Taken as a deadline, a short wait is long past, so that call does not block either. */
  private static StructArg time(Dice dice, StructArg blank, long unitsPerMilli) {
    long seconds = 0;
    long fraction = dice.pick(MILLIS) * unitsPerMilli;
    if (dice.oneIn(16)) {
      seconds = dice.oneIn(4) ? dice.pick(List.of(-1L, Long.MAX_VALUE)) : DISTANT_SECONDS;
    } else if (dice.oneIn(40)) {
      fraction = dice.oneIn(2) ? -1 : 1000 * unitsPerMilli;
    }
    return withNumber(withNumber(blank, 0, seconds), 1, fraction);
  }

  private static StructArg algorithmAddress(Dice dice, StructArg blank) {
    CryptoFamily family = dice.pick(List.of(CryptoFamily.values()));
    return algorithm(dice, withText(blank, "type", family.socketType()), family);
  }

  private static StructArg algorithm(Dice dice, StructArg blank, CryptoFamily family) {
    return withText(blank, "name", family.algorithm(dice));
  }

  private static StructArg withNumber(StructArg struct, int index, long value) {
    if (index >= struct.fields().size()) {
      return struct;
    }
    return struct.withField(
        index,
        switch (struct.fields().get(index)) {
          case NumberArg number -> number.withValue(value);
          case ResourceArg resource ->
              ResourceArg.literal(resource.type(), resource.direction(), value);
          case Arg other -> other;
        });
  }

  private static StructArg withText(StructArg struct, String field, String text) {
    int index = struct.type().indexOf(field);
    if (index < 0 || !(struct.fields().get(index) instanceof DataArg old)) {
      return struct;
    }
    DataArg data = DataArg.of(old.type(), old.direction(), text + '\0');
    return struct.withField(index, old.type().isVariable() ? data : data.resized(old.size()));
  }
}
