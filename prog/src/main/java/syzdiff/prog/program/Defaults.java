package syzdiff.prog.program;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;

/** The value that an argument has when a program's text leaves it out. */
public final class Defaults {
  private Defaults() {}

  public static Arg of(Type type, Direction direction) {
    return switch (type) {
      case NumberType number -> new NumberArg(number, direction, valueOf(number));
      case ResourceType use -> ResourceArg.literal(use, direction, use.resource().defaultValue());
      case VmaType vma -> new VmaArg(vma, direction, 0, 0);
      case PointerType pointer when pointer.optional() -> PointerArg.nil(pointer, direction);
      case PointerType pointer ->
          new PointerArg(pointer, direction, 0, of(pointer.element(), pointer.direction()));
      case BufferType buffer -> buffer(buffer, direction);
      case ArrayType array -> {
        List<Arg> elements = new ArrayList<>();
        while (array.hasFixedCount() && elements.size() < array.minCount()) {
          elements.add(of(array.element(), direction));
        }
        yield new ArrayArg(array, direction, elements);
      }
      case StructType struct -> {
        List<Arg> fields = new ArrayList<>();
        for (int i = 0; i < struct.fields().size(); i++) {
          fields.add(of(struct.fields().get(i).type(), struct.directionOf(i, direction)));
        }
        yield new StructArg(struct, direction, fields);
      }
      case UnionType union -> {
        Field field = union.options().get(union.defaultOption());
        Arg option = of(field.type(), field.directionWithin(direction));
        yield new UnionArg(union, direction, union.defaultOption(), option);
      }
    };
  }

  /** Whether the argument equals {@link #of} its type. */
  public static boolean isDefault(Arg arg) {
    boolean itself =
        switch (arg) {
          case PointerArg pointer ->
              pointer.address() == 0
                  && pointer.isSpecial() == pointer.type().optional()
                  && !pointer.isSquashed();
          case ArrayArg array -> array.type().hasFixedCount() || array.elements().isEmpty();
          case UnionArg union -> union.index() == union.type().defaultOption();
          case StructArg struct -> true;
          default -> arg.equals(of(arg.type(), arg.direction()));
        };
    return itself && arg.children().stream().allMatch(Defaults::isDefault);
  }

  public static long valueOf(NumberType type) {
    return switch (type) {
      case ConstType constant -> constant.value();
      case ProcType proc -> ProcType.NONE;
      default -> 0;
    };
  }

  private static DataArg buffer(BufferType type, Direction direction) {
    if (direction != Direction.OUT
        && type.kind() == BufferType.Kind.STRING
        && type.values().size() == 1) {
      return DataArg.of(type, direction, type.values().getFirst());
    }
    return DataArg.of(type, direction, new byte[0]).resized(type.isVariable() ? 0 : type.size());
  }
}
