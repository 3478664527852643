package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;

/**
 * Flattens a pointee into raw bytes with resources in between. Mutation can then change what the
 * descriptions hold fixed, or get wrong.
 */
final class Squasher {
  private static final int MAX_SIZE = 64 << 10;

  private final byte[] image;
  private final TreeMap<Integer, ResourceArg> resources = new TreeMap<>();

  private Squasher(int size) {
    image = new byte[size];
  }

  /** Empty if the pointee has no structure to lose, or parts that raw bytes cannot stand for. */
  static Optional<PointerArg> squash(PointerArg pointer) {
    Arg pointee = pointer.pointee();
    if (pointee == null
        || pointer.isSquashed()
        || pointee.children().isEmpty()
        || pointee.size() == 0
        || pointee.size() > MAX_SIZE
        || !isFlat(pointee)) {
      return Optional.empty();
    }
    Squasher squasher = new Squasher((int) pointee.size());
    return squasher.write(pointee, 0, 0)
        ? Optional.of(pointer.withPointee(squasher.parts()))
        : Optional.empty();
  }

  private static boolean isFlat(Arg arg) {
    boolean itself =
        switch (arg.type()) {
          case PointerType pointer -> ((PointerArg) arg).isSpecial();
          case VmaType vma -> false;
          case ProcType proc -> false;
          case ChecksumType checksum -> false;
          case ResourceType resource -> anyOption(resource.format()) >= 0;
          case NumberType number -> !number.format().isText();
          // Raw file names would slip past the check that they stay in the sandbox.
          case BufferType buffer ->
              buffer.kind() == BufferType.Kind.BLOB || buffer.kind() == BufferType.Kind.STRING;
          case StructType struct -> !SpecialStructs.isSpecial(struct, arg.direction());
          case ArrayType array -> true;
          case UnionType union -> true;
        };
    return itself
        && arg.direction() == Direction.IN
        && arg.children().stream().allMatch(Squasher::isFlat);
  }

  /** False if the value sticks out of the pointee, as the unit of a last packed bitfield can. */
  private boolean write(Arg arg, int offset, int bitOffset) {
    if (offset + arg.size() > image.length) {
      return false;
    }
    switch (arg) {
      case NumberArg number -> put(number.type().format(), offset, bitOffset, number.value());
      case PointerArg pointer -> put(IntFormat.INT64, offset, 0, pointer.guestAddress());
      case DataArg data -> System.arraycopy(data.data(), 0, image, offset, data.data().length);
      case ResourceArg resource -> resources.put(offset, resource);
      case StructArg struct -> {
        Layout layout = struct.layout();
        return IntStream.range(0, struct.fields().size())
            .allMatch(i ->
                write(
                    struct.fields().get(i), offset + (int) layout.offset(i), layout.bitOffset(i)));
      }
      default -> {
        int next = offset;
        for (Arg child : arg.children()) {
          if (!write(child, next, 0)) {
            return false;
          }
          next += (int) child.size();
        }
      }
    }
    return true;
  }

  private void put(IntFormat format, int offset, int bitOffset, long value) {
    long bits = format.truncate(value) << bitOffset;
    int size = format.size();
    long stored =
        format.encoding() == IntFormat.Encoding.BIG_ENDIAN ? Bytes.swap(bits, size) : bits;
    Bytes.put(image, offset, size, Bytes.get(image, offset, size) | stored);
  }

  private ArrayArg parts() {
    List<Arg> parts = new ArrayList<>();
    int done = 0;
    for (Map.Entry<Integer, ResourceArg> entry : resources.entrySet()) {
      addBlob(parts, done, entry.getKey());
      ResourceArg old = entry.getValue();
      int option = anyOption(old.type().format());
      ResourceType type = (ResourceType) AnyTypes.UNION.options().get(option).type();
      Arg resource =
          new ResourceArg(
              type,
              AnyTypes.DIRECTION,
              Call.NONE,
              old.uses(),
              old.value(),
              old.divisor(),
              old.addend());
      parts.add(new UnionArg(AnyTypes.UNION, AnyTypes.DIRECTION, option, resource));
      done = entry.getKey() + (int) old.size();
    }
    addBlob(parts, done, image.length);
    return new ArrayArg(AnyTypes.ARRAY, AnyTypes.DIRECTION, parts);
  }

  private void addBlob(List<Arg> parts, int from, int to) {
    if (from < to) {
      Arg blob = DataArg.of(AnyTypes.BLOB, AnyTypes.DIRECTION, Arrays.copyOfRange(image, from, to));
      parts.add(new UnionArg(AnyTypes.UNION, AnyTypes.DIRECTION, AnyTypes.BLOB_OPTION, blob));
    }
  }

  private static int anyOption(IntFormat format) {
    List<Field> options = AnyTypes.UNION.options();
    return IntStream.range(0, options.size())
        .filter(
            i -> options.get(i).type() instanceof ResourceType any && any.format().equals(format))
        .findFirst()
        .orElse(-1);
  }
}
