package syzdiff.selftests.seeds;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.ScalarType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;
import syzdiff.prog.types.VmaType;
import syzdiff.selftests.record.CapturePlan;
import syzdiff.selftests.record.CapturedMemory;
import syzdiff.selftests.record.RecordedCall;

/** Reads one recorded call by the types of one variant. Null means that a type does not fit. */
final class ArgDecoder {
  /** Unions within unions could take for ever. What is left over is squashed. */
  private static final int MAX_STEPS = 5000;

  private static final int MAX_DEPTH = 40;
  private static final int MAX_ELEMENTS = 128;

  private final RecordedCall call;
  private final CapturedMemory memory;
  private final KnownResources resources;
  private final boolean maySquash;

  /**
   * Where the pointee in hand had a described constant, even if its type did not fit in the end.
   */
  private final Set<Long> matches = new HashSet<>();

  private int steps;
  private int depth;

  ArgDecoder(RecordedCall call, KnownResources resources, boolean maySquash) {
    this.call = call;
    this.memory = call.before();
    this.resources = resources;
    this.maySquash = maySquash;
  }

  @Nullable List<Fit> parameters(List<Field> fields) {
    List<@Nullable Long> values = new ArrayList<>();
    for (Field field : fields) {
      long value = call.arg(values.size());
      // Most variants fail here, before any memory is read.
      if (field.type() instanceof NumberType type && selectsAnother(type, values.size())) {
        return null;
      }
      values.add(value);
    }
    List<Fit> fits = new ArrayList<>();
    for (Field field : fields) {
      Extent extent = Extent.of(field, fields, values, memory);
      Fit fit =
          field.type() instanceof ScalarType type
              ? scalar(type, Direction.IN, call.arg(fits.size()), extent)
              : null;
      if (fit == null) {
        return null;
      }
      // Here a zero may select the variant, as a protocol does. In memory it is mostly padding.
      boolean zero = field.type() instanceof ConstType && fit.score() == 0;
      fits.add(zero ? new Fit(fit.arg(), Fit.LIKELY) : fit);
    }
    return fits;
  }

  /** An ioctl's command tells the type of its argument, even where a variant lists several. */
  private boolean selectsAnother(NumberType type, int index) {
    Fit fit = NumberFits.of(type, Direction.IN, call.arg(index));
    return fit == null || (call.name().equals("ioctl") && index == 1 && fit.score() < 0);
  }

  private @Nullable Fit scalar(ScalarType type, Direction direction, long value, Extent extent) {
    return switch (type) {
      case NumberType number when direction == Direction.OUT ->
          new Fit(Defaults.of(number, direction), 0);
      // An address of the test means nothing in a program.
      case ConstType zero when zero.value() == 0 && memory.known(value) > 0 ->
          new Fit(Defaults.of(zero, direction), Fit.FORCED);
      case NumberType number -> NumberFits.of(number, direction, value);
      case ResourceType resource -> resources.use(resource, direction, value);
      case PointerType pointer -> pointer(pointer, direction, value, extent);
      case VmaType vma -> {
        // All mappings get the same pages, so that calls on one of them meet.
        long pages = Math.max(1, Math.ceilDiv(extent.bytes(), DataArea.PAGE_SIZE));
        long start = DataArea.SIZE - Extent.MAX_BYTES;
        yield new Fit(new VmaArg(vma, direction, start, pages * DataArea.PAGE_SIZE), 0);
      }
    };
  }

  private @Nullable Fit pointer(
      PointerType type, Direction direction, long address, Extent extent) {
    boolean input = type.direction() != Direction.OUT;
    if (address == 0 || (input && memory.known(address) == 0)) {
      PointerArg special = new PointerArg(type, direction, address == 0 ? 0 : -1, null);
      return new Fit(special, address == 0 && type.optional() ? 0 : Fit.UNLIKELY);
    }
    matches.clear();
    Fit pointee = at(type.element(), type.direction(), address, extent);
    if (pointee == null || (input && leavesDataOut(pointee.arg(), address, extent))) {
      pointee = input ? squashed(type.element(), address, extent) : null;
    }
    return pointee == null
        ? null
        : new Fit(new PointerArg(type, direction, 0, pointee.arg()), pointee.score());
  }

  private boolean leavesDataOut(Arg arg, long address, Extent extent) {
    int rest = (int) Math.max(0, extent.bytes() - arg.size());
    return !Arrays.equals(memory.read(address + arg.size(), rest), new byte[rest]);
  }

  /** Bytes cannot stand for pointers, nor for a path that was refused. */
  private @Nullable Fit squashed(Type type, long address, Extent extent) {
    boolean text = type instanceof BufferType buffer && buffer.kind() != BufferType.Kind.BLOB;
    if (!maySquash || text || CapturePlan.holdsPointer(type)) {
      return null;
    }
    long size =
        extent.hasBytes()
            ? extent.bytes()
            : type.isVariable() ? memory.known(address) : type.size();
    byte[] bytes = memory.read(address, (int) Math.min(size, Extent.MAX_BYTES));
    Direction any = AnyTypes.DIRECTION;
    Arg blob =
        new UnionArg(
            AnyTypes.UNION, any, AnyTypes.BLOB_OPTION, DataArg.of(AnyTypes.BLOB, any, bytes));
    // The variant that came nearest gives the call the most fitting name.
    int score = Math.min(Fit.FORCED + matches.size(), Fit.UNLIKELY);
    return new Fit(new ArrayArg(AnyTypes.ARRAY, any, List.of(blob)), score);
  }

  private @Nullable Fit at(Type type, Direction direction, long address, Extent extent) {
    if (++steps > MAX_STEPS || depth > MAX_DEPTH) {
      return null;
    }
    depth++;
    Fit fit =
        switch (type) {
          case ScalarType scalar -> stored(scalar, direction, address, 0);
          case BufferType buffer -> BufferFits.of(buffer, direction, memory, address, extent);
          case ArrayType array -> array(array, direction, address, extent);
          case StructType struct -> struct(struct, direction, address, extent);
          case UnionType union -> union(union, direction, address, extent);
        };
    depth--;
    boolean bounded = extent.hasBytes() && direction != Direction.OUT;
    return fit != null && bounded && fit.arg().size() > extent.bytes() ? null : fit;
  }

  private @Nullable Fit stored(ScalarType type, Direction direction, long address, int bit) {
    if (type.format().isText()) {
      return null;
    }
    if (type instanceof ResourceType made && direction == Direction.OUT) {
      ResourceArg output = (ResourceArg) Defaults.of(made, direction);
      if (!call.succeeded() || call.after().known(address) == 0) {
        return new Fit(output, 0);
      }
      long value = read(call.after(), type.format(), address, bit);
      return new Fit(output.defining(resources.propose(made.resource(), value, call.thread())), 0);
    }
    Fit fit = scalar(type, direction, read(memory, type.format(), address, bit), Extent.OPEN);
    if (fit != null && type instanceof ConstType && fit.score() == Fit.EXACT) {
      matches.add(address);
    }
    return fit;
  }

  private static long read(CapturedMemory from, IntFormat format, long address, int bit) {
    long value = from.number(address, Math.min(format.size(), Long.BYTES));
    if (format.encoding() == IntFormat.Encoding.BIG_ENDIAN) {
      value = Long.reverseBytes(value) >>> (Long.SIZE - Byte.SIZE * format.size());
    }
    return format.truncate(value >>> bit);
  }

  private @Nullable Fit array(ArrayType type, Direction direction, long address, Extent extent) {
    long count = type.hasFixedCount() ? type.minCount() : extent.elements();
    if (count == Extent.UNKNOWN && !extent.hasBytes()) {
      count = Math.max(1, type.minCount());
    }
    List<Fit> elements = new ArrayList<>();
    for (long offset = 0;
        elements.size() < MAX_ELEMENTS
            && (count == Extent.UNKNOWN ? offset < extent.bytes() : elements.size() < count); ) {
      Fit element = at(type.element(), direction, address + offset, extent.after(offset));
      if (element == null || element.arg().size() == 0) {
        break;
      }
      elements.add(element);
      offset += element.arg().size();
    }
    boolean cutOutput = direction == Direction.OUT && !type.hasFixedCount();
    return elements.size() < (count == Extent.UNKNOWN ? type.minCount() : count) && !cutOutput
        ? null
        : new Fit(new ArrayArg(type, direction, Fit.args(elements)), Fit.score(elements));
  }

  /** The option that explains the most bytes, and of those the likeliest. */
  private @Nullable Fit union(UnionType type, Direction direction, long address, Extent extent) {
    Extent room = type.isVariable() ? extent : Extent.ofBytes(type.size());
    List<Fit> fits = new ArrayList<>();
    for (int i = 0; i < type.options().size(); i++) {
      Field field = type.options().get(i);
      Fit option = at(field.type(), field.directionWithin(direction), address, room);
      if (option != null) {
        fits.add(new Fit(new UnionArg(type, direction, i, option.arg()), option.score()));
      }
    }
    Comparator<Fit> whole =
        Comparator.comparing(fit -> !leavesDataOut(fit.arg().children().getFirst(), address, room));
    return fits.stream().max(whole.thenComparingInt(Fit::score)).orElse(null);
  }

  private @Nullable Fit struct(StructType type, Direction direction, long address, Extent outer) {
    List<Field> fields = type.fields();
    List<Fit> fits = new ArrayList<>();
    List<@Nullable Long> values = new ArrayList<>();
    Extent extent = type.isVariable() ? outer : Extent.ofBytes(type.size());
    OwnLength own = null;
    Layout layout = layout(type, fits);
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      Direction way = type.directionOf(i, direction);
      long start = address + layout.offset(i);
      Fit fit;
      if (field.type() instanceof ScalarType scalar) {
        long value = read(memory, scalar.format(), start, layout.bitOffset(i));
        values.add(value);
        // A pointer waits for its length, which usually follows it.
        fit =
            scalar instanceof PointerType pointer
                ? new Fit(PointerArg.nil(pointer, way), 0)
                : stored(scalar, way, start, layout.bitOffset(i));
        if (own == null
            && way != Direction.OUT
            && (own = OwnLength.of(type, scalar, value)) != null) {
          extent = Extent.ofBytes(value);
        }
      } else {
        Extent told = Extent.of(field, fields, values, memory);
        values.add(null);
        long others = layout.offset(i) + fixedSize(fields.subList(i + 1, fields.size()));
        fit =
            at(
                field.type(),
                way,
                start,
                told.equals(Extent.OPEN) && field.type().isVariable()
                    ? extent.after(others)
                    : told);
      }
      if (fit == null) {
        return null;
      }
      fits.add(fit);
      layout = field.type().isVariable() ? layout(type, fits) : layout;
    }
    if (own != null && !own.holds(layout)) {
      return null;
    }
    for (int i = 0; i < fields.size(); i++) {
      if (fits.get(i).arg() instanceof PointerArg waiting) {
        Extent told = Extent.of(fields.get(i), fields, values, memory);
        Fit fit = pointer(waiting.type(), waiting.direction(), requireNonNull(values.get(i)), told);
        if (fit == null) {
          return null;
        }
        fits.set(i, fit);
      }
    }
    return new Fit(new StructArg(type, direction, Fit.args(fits)), Fit.score(fits));
  }

  private static long fixedSize(List<Field> fields) {
    return fields.stream().mapToLong(field -> Math.max(0, field.type().size())).sum();
  }

  /** Right up to the first field that is not decoded yet, and for the fixed ones after it. */
  private static Layout layout(StructType type, List<Fit> decoded) {
    return new Layout(
        type,
        i ->
            i < decoded.size()
                ? decoded.get(i).arg().size()
                : Math.max(0, type.fields().get(i).type().size()));
  }
}
