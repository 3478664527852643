package syzdiff.prog.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.VmaType;

/** Reads the values that hold no others: integers, variables, bytes and ranges of pages. */
final class LeafReader {
  private final Cursor in;
  private final Bindings bindings;
  private final Budget budget;

  LeafReader(Cursor in, Bindings bindings, Budget budget) {
    this.in = in;
    this.bindings = bindings;
    this.budget = budget;
  }

  Arg defaultOf(Type type, Direction direction) {
    Arg arg = Defaults.of(type, direction);
    budget.spendOn(arg, in);
    return arg;
  }

  /** Skips the rest of a value of the wrong kind, and gives the default in its place. */
  Arg mistyped(String found, Type type, Direction direction) {
    in.mismatch("expected " + type.name() + " but found " + found);
    in.skipValue();
    return defaultOf(type, direction);
  }

  Arg integer(Type type, Direction direction) {
    long value = in.integer();
    long special = -Long.remainderUnsigned(-value, DataArea.SPECIAL_POINTER_COUNT);
    return switch (type) {
      case ProcType proc when value != ProcType.NONE && (value < 0 || value >= proc.perProcess()) ->
          mistyped("a value outside the process's range", type, direction);
      case ChecksumType checksum when value != 0 ->
          mistyped("a value other than 0", type, direction);
      case NumberType number -> new NumberArg(number, direction, value);
      case ResourceType resource -> ResourceArg.literal(resource, direction, value);
      case PointerType pointer -> new PointerArg(pointer, direction, special, null);
      case VmaType vma -> new VmaArg(vma, direction, special, 0);
      default -> mistyped("an integer", type, direction);
    };
  }

  Arg variable(Type type, Direction direction) {
    String name = in.word();
    long divisor = in.accept('/') ? in.integer() : 0;
    long addend = in.accept('+') ? in.integer() : 0;
    if (!(type instanceof ResourceType resource)) {
      return mistyped("the variable " + name, type, direction);
    }
    int variable = bindings.lookUp(name);
    if (variable == Call.NONE) {
      in.mismatch("no earlier call defines " + name);
      return defaultOf(type, direction);
    }
    return new ResourceArg(resource, direction, Call.NONE, variable, 0, divisor, addend);
  }

  Arg pages(VmaType type, Direction direction, long address, long length) {
    if (address % DataArea.PAGE_SIZE != 0) {
      in.mismatch("the address of a range of pages must be aligned");
    }
    long allPages = DataArea.SIZE / DataArea.PAGE_SIZE;
    long pages = Math.clamp(Math.ceilDiv(length, DataArea.PAGE_SIZE), 1, allPages);
    long first = Math.min(address / DataArea.PAGE_SIZE, allPages - pages);
    return new VmaArg(type, direction, first * DataArea.PAGE_SIZE, pages * DataArea.PAGE_SIZE);
  }

  Arg data(Type type, Direction direction) {
    byte[] bytes = DataLiteral.read(in);
    long size = in.accept('/') ? in.integer() : bytes.length;
    if (size < 0 || size > DataArea.SIZE) {
      throw in.error("a buffer has at most " + (DataArea.SIZE >> 20) + " MiB");
    }
    if (type instanceof ArrayType array && ConstantArrays.isOne(array)) {
      return defaultOf(type, direction);
    }
    if (!(type instanceof BufferType buffer)) {
      return mistyped("a string", type, direction);
    }
    size = buffer.isVariable() ? size : buffer.size();
    if (direction == Direction.OUT) {
      return DataArg.output(buffer, size);
    }
    budget.spend(size, in);
    return checked(DataArg.of(buffer, direction, Arrays.copyOf(bytes, (int) size)));
  }

  private Arg checked(DataArg arg) {
    BufferType type = arg.type();
    if (type.kind() == BufferType.Kind.STRING
        && !type.values().isEmpty()
        && !type.values().contains(new String(arg.data(), ISO_8859_1))) {
      in.mismatch("'" + arg.text() + "' is not one of the described strings");
      return DataArg.of(type, arg.direction(), type.values().getFirst());
    }
    if (type.kind() == BufferType.Kind.COMPRESSED_IMAGE && !startsLikeZlib(arg.data())) {
      return mistyped("data that is not zlib", type, arg.direction());
    }
    return arg;
  }

  /** Only the header is checked: inflating every image of a corpus would take minutes. */
  private static boolean startsLikeZlib(byte[] data) {
    return data.length == 0
        || (data.length > 1
            && (data[0] & 0xf) == 8
            && (((data[0] & 0xff) << 8) | (data[1] & 0xff)) % 31 == 0);
  }
}
