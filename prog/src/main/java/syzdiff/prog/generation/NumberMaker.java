package syzdiff.prog.generation;

import java.util.List;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.ProcType;

/** Makes the integers that kernels tend to accept, or to get wrong. */
public final class NumberMaker {
  private static final List<Long> SIZES = List.of(8L, 16L, 64L, 512L, 4096L, 4096L, 8192L, 65536L);
  private static final List<Long> TIMEOUTS = List.of(0L, 0L, 0L, 1L, 1L, 2L, 10L);
  private static final List<Integer> FLAG_COUNTS = List.of(1, 1, 1, 1, 1, 2, 2, 2, 3, 5);

  private final Dice dice;
  private final Dictionary dictionary;
  private final boolean cautious;

  /** {@code cautious} is for calls that have to succeed: small integers and few flags. */
  NumberMaker(Dice dice, Dictionary dictionary, boolean cautious) {
    this.cautious = cautious;
    this.dice = dice;
    this.dictionary = dictionary;
  }

  /** Whether a field of this name is a time to wait, where a large value would block the call. */
  public static boolean isTimeout(String fieldName) {
    return fieldName.contains("timeo") || fieldName.equals("tsp") || fieldName.equals("tvp");
  }

  /** Any integer: mostly small, near a power of two, or from the dictionary. */
  public long integer(int bits) {
    if (!dictionary.integers().isEmpty() && dice.oneIn(7)) {
      return dice.pick(dictionary.integers()) + nudge();
    }
    int roll = dice.below(cautious ? 74 : 100);
    if (roll < 22) {
      return 0;
    } else if (roll < 48) {
      return dice.between(1, 4);
    } else if (roll < 62) {
      return dice.small(256);
    } else if (roll < 74) {
      return dice.pick(SIZES) + nudge();
    } else if (roll < 86) {
      return (1L << dice.below(bits)) + nudge();
    } else if (roll < 90) {
      int signBit = (dice.oneIn(2) ? bits : Math.min(bits, Integer.SIZE)) - 1;
      return (1L << signBit) + nudge();
    } else if (roll < 96) {
      return -1L - dice.small(4);
    }
    return dice.nextLong() >>> dice.below(Long.SIZE);
  }

  /** One of the values, preferably one that the dictionary names. */
  public long flag(FlagsType type) {
    return pick(type.flags());
  }

  private long pick(List<FlagsType.Flag> flags) {
    if (!dictionary.words().isEmpty() && dice.oneIn(2)) {
      List<FlagsType.Flag> named =
          flags.stream().filter(flag -> dictionary.words().contains(flag.name())).toList();
      if (!named.isEmpty()) {
        return dice.pick(named).value();
      }
    }
    return dice.pick(flags).value();
  }

  /** Mostly a near miss. */
  public long wrongLength(long right) {
    return switch (dice.below(6)) {
      case 0 -> 0;
      case 1 -> right - 1;
      case 2 -> right + 1;
      case 3 -> dice.upTo(right);
      case 4 -> right + dice.pick(SIZES);
      default -> integer(Long.SIZE);
    };
  }

  long value(NumberType type, String fieldName, boolean wrong) {
    IntFormat format = type.format();
    return switch (type) {
      case IntType integer when isTimeout(fieldName) && integer.range() == null && !wrong ->
          dice.pick(TIMEOUTS);
      case IntType integer -> {
        IntType.Range range = integer.range();
        yield range == null || wrong ? format.truncate(integer(format.bits())) : within(range);
      }
      case FlagsType flags ->
          format.truncate(flags(flags) | (wrong ? 1L << dice.below(format.bits()) : 0));
      case ProcType proc ->
          proc.optional() && dice.oneIn(5)
              ? ProcType.NONE
              : dice.small(Math.clamp(proc.perProcess(), 1, 4));
      case ConstType constant -> constant.value();
      case LengthType length -> 0;
      case ChecksumType checksum -> 0;
    };
  }

  private long flags(FlagsType type) {
    if (!type.isBitmask()) {
      return !cautious && dice.oneIn(20) ? 0 : flag(type);
    }
    long selector = type.selectorMask();
    // A long list is mostly of events or requests, where asking for none is an error.
    int count = dice.oneIn(type.flags().size() > 10 ? 10 : 4) ? 0 : dice.pick(FLAG_COUNTS);
    long value = 0;
    for (int i = 0; i < (cautious ? Math.min(count, 2) : count); i++) {
      value |= flag(type) & ~selector;
    }
    if (selector == 0) {
      return value;
    }
    List<FlagsType.Flag> numbers =
        type.flags().stream().filter(flag -> (flag.value() & ~selector) == 0).toList();
    return value | pick(numbers);
  }

  private long within(IntType.Range range) {
    long wish = integer(Long.SIZE);
    if (dice.oneIn(2) && range.contains(wish)) {
      return wish;
    }
    long steps =
        switch (dice.below(8)) {
          case 0 -> 0;
          case 1 -> range.steps();
          default -> dice.upTo(range.steps());
        };
    return range.min() + steps * range.step();
  }

  private long nudge() {
    return dice.oneIn(3) ? dice.between(-1, 1) : 0;
  }
}
