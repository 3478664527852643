package syzdiff.describe.netlink;

import static syzdiff.prog.types.Direction.IN;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import syzdiff.describe.netlink.message.MessageTypes;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.Fields;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/** Makes the arguments of one planned call. Unlike the fuzzer's generator, it makes no mistakes. */
final class SeedArguments {
  /** For a number that nothing is known about. Matching code may want the packets' own values. */
  private static final List<Long> PLAUSIBLE =
      List.of(0L, 0L, 0L, 1L, 1L, 2L, 3L, 4L, 8L, 32L, 40L, 60L, 64L, 1000L, 0x7fffffffL, -1L);

  private static final double VARIED_SHARE = 0.5;
  private static final double OTHER_REFERENCE_SHARE = 0.15;
  private static final int MAX_OPTIONAL = 3;

  private enum Mode {
    HAND_WRITTEN,
    PLAIN,
    VARIED
  }

  private final PlannedCall planned;
  private final List<PlannedCall> bursts;
  private final Dice dice;
  private final ToIntFunction<Resource> variables;

  /** Without {@code bursts}, a call that takes some gets a single packet. */
  SeedArguments(
      PlannedCall planned, List<PlannedCall> bursts, Dice dice, ToIntFunction<Resource> variables) {
    this.planned = planned;
    this.bursts = bursts;
    this.dice = dice;
    this.variables = variables;
  }

  Call of(Syscall syscall) {
    return new Call(syscall, fields(syscall.args(), Mode.HAND_WRITTEN));
  }

  private List<Arg> fields(List<Field> fields, Mode mode) {
    return fields.stream().map(field -> make(field.type(), field.name(), mode)).toList();
  }

  private Arg make(Type type, String field, Mode outer) {
    Mode mode = modeWithin(type, outer);
    return switch (type) {
      case NumberType number -> new NumberArg(number, IN, number(number, field, mode));
      case ResourceType use -> ResourceArg.using(use, IN, variables.applyAsInt(use.resource()));
      case PointerType pointer ->
          new PointerArg(pointer, IN, 0, make(pointer.element(), field, mode));
      case BufferType buffer -> buffer(buffer, mode);
      case StructType struct -> new StructArg(struct, IN, fields(struct.fields(), mode));
      case ArrayType array -> array(array, field, mode);
      case UnionType union -> union(union, mode);
      default -> Defaults.of(type, IN);
    };
  }

  /** Templates such as an attribute's leave the mode as it is. */
  private Mode modeWithin(Type type, Mode outer) {
    if (!(type instanceof StructType || type instanceof UnionType) || type.name().contains("[")) {
      return outer;
    } else if (!type.name().startsWith(MessageTypes.INFERRED)) {
      return Mode.HAND_WRITTEN;
    }
    return outer != Mode.HAND_WRITTEN ? outer : planned.variant() > 0 ? Mode.VARIED : Mode.PLAIN;
  }

  private boolean varies(Mode mode) {
    return mode == Mode.VARIED && dice.chance(VARIED_SHARE);
  }

  private long number(NumberType type, String field, Mode mode) {
    Long given = mode == Mode.HAND_WRITTEN ? planned.numbers().get(field) : null;
    return switch (type) {
      case FlagsType flags when given == null -> {
        boolean reference = flags.name().startsWith(MessageTypes.REFERENCES);
        boolean other = varies(mode) && (!reference || dice.chance(OTHER_REFERENCE_SHARE));
        // Of all boundaries, zero is the one that checks forget most often.
        if (other && dice.oneIn(3) && flags.flags().stream().anyMatch(flag -> flag.value() == 0)) {
          yield 0;
        }
        yield type.format()
            .truncate((other ? dice.pick(flags.flags()) : flags.flags().getFirst()).value());
      }
      case IntType integer when given == null -> {
        IntType.Range range = integer.range();
        long wish = mode == Mode.VARIED ? dice.pick(PLAUSIBLE) : field.equals("value") ? 1 : 0;
        if (range == null || (mode != Mode.HAND_WRITTEN && range.contains(wish))) {
          yield type.format().truncate(wish);
        }
        yield type.format()
            .truncate(range.min() + (varies(mode) ? range.steps() * range.step() : 0));
      }
      default ->
          given != null && (type instanceof FlagsType || type instanceof IntType)
              ? given
              : Defaults.valueOf(type);
    };
  }

  private Arg buffer(BufferType type, Mode mode) {
    if (!type.values().isEmpty()) {
      return DataArg.of(type, IN, type.values().getFirst());
    }
    byte[] data = new byte[(int) Math.clamp(Integer.BYTES, type.minSize(), type.maxSize())];
    if (varies(mode) && data.length > 0) {
      Arrays.fill(data, 0, dice.oneIn(2) ? 1 : data.length, dice.pick(PLAUSIBLE).byteValue());
    }
    return DataArg.of(type, IN, data);
  }

  private Arg array(ArrayType type, String field, Mode mode) {
    long wish =
        mode == Mode.VARIED
            ? dice.between(0, MAX_OPTIONAL)
            : planned.numbers().getOrDefault(field, 0L);
    List<Arg> elements = new ArrayList<>();
    for (PlannedCall burst : field.equals("bursts") ? bursts : List.<PlannedCall>of()) {
      elements.add(
          new SeedArguments(burst, List.of(), dice, variables).make(type.element(), "", mode));
    }
    while (elements.size() < Math.clamp(wish, type.minCount(), type.maxCount())) {
      elements.add(make(type.element(), "", mode));
    }
    return new ArrayArg(type, IN, elements);
  }

  private Arg union(UnionType type, Mode outer) {
    List<Field> options = type.options();
    Mode mode = outer;
    int index;
    if (options.getFirst().name().startsWith(MessageTypes.FORM + "0")) {
      index = planned.variant() % options.size();
      mode = planned.variant() < options.size() ? Mode.PLAIN : Mode.VARIED;
    } else if (mode == Mode.HAND_WRITTEN) {
      index =
          planned.options().stream()
              .mapToInt(name -> Fields.indexOf(options, name))
              .filter(found -> found >= 0)
              .findFirst()
              .orElse(0);
    } else {
      index =
          mode == Mode.VARIED
              ? dice.below(options.size())
              : Math.max(0, Fields.indexOf(options, "void"));
    }
    Field option = options.get(index);
    return new UnionArg(type, IN, index, make(option.type(), option.name(), mode));
  }
}
