package syzdiff.prog.text;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;

/** Reads the arguments of one call, led by their types. */
final class ArgReader {
  /** Only recursive types nest deeper than about 20. The limit keeps every walk on the stack. */
  static final int MAX_NESTING = 200;

  /** Finding room may scan the map of the whole data area, so it is charged like a page. */
  private static final long ALLOCATION_COST = DataArea.PAGE_SIZE;

  private final Cursor in;
  private final Bindings bindings;
  private final Addresses addresses;
  private final Budget budget;
  private final LeafReader leaves;
  private final Set<Arg> automaticLengths = Sets.newIdentityHashSet();
  private final Set<Arg> chosenOptions = Sets.newIdentityHashSet();
  private int depth;

  ArgReader(Cursor in, Bindings bindings, Addresses addresses, Budget budget) {
    this.in = in;
    this.bindings = bindings;
    this.addresses = addresses;
    this.budget = budget;
    leaves = new LeafReader(in, bindings, budget);
  }

  /** Reads {@code (arguments)}, then works out what the text left to be computed. */
  Call call(Syscall syscall) {
    in.expect('(');
    List<Field> fields = syscall.args();
    Call call =
        new Call(
            syscall, fixedList(')', fields.size(), i -> fields.get(i).type(), i -> Direction.IN));
    if (!chosenOptions.isEmpty()) {
      for (Site site : Site.all(call)) {
        if (site.arg() instanceof UnionArg union
            && chosenOptions.contains(union)
            && !Conditions.allows(site, union.index())) {
          in.mismatch(
              "the condition of " + site.fieldName() + " rules out @" + union.field().name());
        }
      }
    }
    call = Conditions.fix(call, leaves::defaultOf);
    return automaticLengths.isEmpty() ? call : Lengths.assign(call, automaticLengths::contains);
  }

  private Arg arg(Type type, Direction direction) {
    if (++depth > MAX_NESTING) {
      throw in.error("arguments nest more than " + MAX_NESTING + " levels deep");
    }
    budget.spend(0, in);
    Arg arg = in.accept('<') ? definition(type, direction) : value(type, direction);
    depth--;
    return arg;
  }

  private Arg definition(Type type, Direction direction) {
    String name = in.word();
    in.expect('=');
    in.expect('>');
    Arg arg = value(type, direction);
    if (arg instanceof ResourceArg resource && direction != Direction.IN) {
      return resource.defining(bindings.define(name));
    }
    in.mismatch(name + " cannot be defined here, as the kernel writes no resource to it");
    return arg;
  }

  private Arg value(Type type, Direction direction) {
    if (in.accept("nil")) {
      return leaves.defaultOf(type, direction);
    }
    if (in.accept("AUTO")) {
      return automatic(type, direction);
    }
    return switch (in.peek()) {
      case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9' -> leaves.integer(type, direction);
      case 'r' -> leaves.variable(type, direction);
      case '"', '\'' -> leaves.data(type, direction);
      case '&' ->
          type instanceof PointerType || type instanceof VmaType
              ? pointer(type, direction)
              : leaves.mistyped("a pointer", type, direction);
      case '{' ->
          type instanceof StructType struct
              ? struct(struct, direction)
              : leaves.mistyped("a struct", type, direction);
      case '[' ->
          type instanceof ArrayType array
              ? array(array, direction)
              : leaves.mistyped("an array", type, direction);
      case '@' ->
          type instanceof UnionType union
              ? union(union, direction)
              : leaves.mistyped("a union", type, direction);
      default -> throw in.unexpected("a value");
    };
  }

  private Arg automatic(Type type, Direction direction) {
    Arg arg = leaves.defaultOf(type, direction);
    markAutomatic(arg);
    return arg;
  }

  private void markAutomatic(Arg arg) {
    switch (arg.type()) {
      case LengthType length -> automaticLengths.add(arg);
      case StructType struct -> arg.children().forEach(this::markAutomatic);
      case ConstType constant -> {}
      case ChecksumType checksum -> {}
      default -> in.mismatch("AUTO cannot compute a value of " + arg.type().name());
    }
  }

  private Arg pointer(Type type, Direction direction) {
    in.expect('&');
    if (type instanceof PointerType pointer && in.accept("AUTO")) {
      Arg pointee = pointee(pointer);
      budget.spend(ALLOCATION_COST, in);
      return new PointerArg(pointer, direction, addresses.allocate(pointee), pointee);
    }
    in.expect('(');
    long address = in.integer() - DataArea.TEXT_BASE + (in.accept('+') ? in.integer() : 0);
    if (!DataArea.contains(address, 0)) {
      throw in.error("the address is outside the data area, 16 MiB from 0x7f0000000000");
    }
    long length = in.accept('/') ? in.integer() : 0;
    in.expect(')');
    if (type instanceof PointerType pointer) {
      Arg pointee = pointee(pointer);
      addresses.noteGiven(address, pointee);
      return new PointerArg(pointer, direction, address, pointee);
    }
    if (in.accept('=') && !in.accept("nil")) {
      in.mismatch("a range of pages has no content");
      in.skipValue();
    }
    return leaves.pages((VmaType) type, direction, address, length);
  }

  private Arg pointee(PointerType type) {
    if (!in.accept('=')) {
      return leaves.defaultOf(type.element(), type.direction());
    }
    if (in.accept("ANY")) {
      in.expect('=');
      return arg(AnyTypes.ARRAY, Direction.INOUT);
    }
    return arg(type.element(), type.direction());
  }

  private Arg struct(StructType type, Direction direction) {
    in.expect('{');
    List<Field> fields = type.fields();
    return new StructArg(
        type,
        direction,
        fixedList(
            '}', fields.size(), i -> fields.get(i).type(), i -> type.directionOf(i, direction)));
  }

  private Arg array(ArrayType type, Direction direction) {
    in.expect('[');
    if (type.hasFixedCount()) {
      int count = (int) type.minCount();
      return new ArrayArg(
          type, direction, fixedList(']', count, i -> type.element(), i -> direction));
    }
    List<Arg> elements = new ArrayList<>();
    while (hasNext(']', elements.isEmpty())) {
      elements.add(arg(type.element(), direction));
    }
    return new ArrayArg(type, direction, elements);
  }

  private Arg union(UnionType type, Direction direction) {
    in.expect('@');
    String name = in.word();
    int index = type.indexOf(name);
    if (index < 0) {
      return leaves.mistyped("the unknown option @" + name, type, direction);
    }
    Field field = type.options().get(index);
    Direction inner = field.directionWithin(direction);
    Arg option = in.accept('=') ? arg(field.type(), inner) : leaves.defaultOf(field.type(), inner);
    Arg union = new UnionArg(type, direction, index, option);
    if (field.condition() != null) {
      chosenOptions.add(union);
    }
    return union;
  }

  private List<Arg> fixedList(
      char close, int count, IntFunction<Type> types, IntFunction<Direction> directions) {
    List<Arg> args = new ArrayList<>();
    for (int i = 0; hasNext(close, i == 0); i++) {
      if (i < count) {
        args.add(arg(types.apply(i), directions.apply(i)));
      } else {
        in.mismatch("expected only " + count + " values");
        in.skipValue();
      }
    }
    if (args.size() < count) {
      in.mismatch("expected " + count + " values but found " + args.size());
    }
    for (int i = args.size(); i < count; i++) {
      args.add(leaves.defaultOf(types.apply(i), directions.apply(i)));
    }
    return args;
  }

  private boolean hasNext(char close, boolean first) {
    if (!first && in.peek() != close && !in.accept(',')) {
      throw in.unexpected("',' or '" + close + "'");
    }
    return !in.accept(close);
  }
}
