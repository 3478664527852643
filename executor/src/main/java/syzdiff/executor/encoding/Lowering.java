package syzdiff.executor.encoding;

import static syzdiff.prog.program.DataArea.PAGE_SIZE;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import syzdiff.executor.guest.Environment;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.Layout;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.ScalarType;

/** Flattens a program's argument trees into {@link Step}s. */
public final class Lowering {
  /** Each page costs a fault, and huge buffers are seldom touched beyond their start. */
  private static final long MAX_CLEARED = 16 * PAGE_SIZE;

  private final List<Step> steps = new ArrayList<>();
  private final List<Step.Load> loads = new ArrayList<>();
  private final BitSet pages = new BitSet();
  private boolean hasChecksums;

  private Lowering() {}

  public static List<Step> lower(Program program, Environment environment) {
    var lowering = new Lowering();
    for (Call call : program.calls()) {
      lowering.add(call, environment);
    }
    List<Step> steps = lowering.clears();
    steps.addAll(lowering.steps);
    return steps;
  }

  private void add(Call call, Environment environment) {
    loads.clear();
    hasChecksums = false;
    List<Value> args = new ArrayList<>(call.args().size());
    for (Arg arg : call.args()) {
      follow(arg);
      args.add(inRegister(arg));
    }
    if (hasChecksums) {
      steps.addAll(Checksums.of(call));
    }
    int patience = TimeLimits.patienceMillis(call.syscall(), environment);
    steps.add(new Step.Invoke(call, args, List.copyOf(loads), patience));
  }

  /** Lays out the memory that the argument points to, if any. */
  private void follow(Arg arg) {
    if (arg instanceof PointerArg pointer) {
      Arg pointee = pointer.pointee();
      if (pointee != null) {
        use(pointer.address(), pointee.size());
        place(pointee, pointer.guestAddress(), 0);
      }
    } else if (arg instanceof VmaArg vma && vma.length() > 0) {
      use(vma.address(), Math.min(vma.length(), PAGE_SIZE));
    }
  }

  private void place(Arg arg, long address, int bitOffset) {
    switch (arg) {
      case StructArg struct -> {
        Layout layout = struct.layout();
        for (int i = 0; i < struct.fields().size(); i++) {
          place(struct.fields().get(i), address + layout.offset(i), layout.bitOffset(i));
        }
      }
      case ArrayArg array -> {
        long next = address;
        for (Arg element : array.elements()) {
          place(element, next, 0);
          next += element.size();
        }
      }
      case UnionArg union -> place(union.option(), address, 0);
      case DataArg data -> {
        if (data.data().length > 0) {
          steps.add(new Step.Copy(address, data.data()));
        }
      }
      case NumberArg number -> {
        hasChecksums |= number.type() instanceof ChecksumType;
        store(number, address, bitOffset);
      }
      case ResourceArg resource -> {
        store(resource, address, bitOffset);
        if (resource.definesVariable() && !resource.type().format().isText()) {
          loads.add(new Step.Load(address, resource.type().format(), resource.defines()));
        }
      }
      case PointerArg pointer -> storeAddress(pointer, address);
      case VmaArg vma -> storeAddress(vma, address);
    }
  }

  private void store(Arg arg, long address, int bitOffset) {
    if (arg.direction() != Direction.OUT) {
      steps.add(new Step.Store(address, ((ScalarType) arg.type()).format(), bitOffset, value(arg)));
    }
  }

  /** Even in an output struct, a pointer tells the kernel where to write. */
  private void storeAddress(Arg arg, long address) {
    follow(arg);
    steps.add(new Step.Store(address, IntFormat.INT64, 0, value(arg)));
  }

  private static Value inRegister(Arg arg) {
    Value value = value(arg);
    if (arg.type() instanceof ScalarType scalar
        && scalar.format().encoding() == IntFormat.Encoding.BIG_ENDIAN
        && value instanceof Value.Constant(long number)) {
      return new Value.Constant(
          Long.reverseBytes(number) >>> (Long.SIZE - scalar.format().size() * Byte.SIZE));
    }
    return value;
  }

  private static Value value(Arg arg) {
    return switch (arg) {
      // One program runs at a time, so it is always that of process 0.
      case NumberArg number when number.type() instanceof ProcType proc ->
          new Value.Constant(number.value() == ProcType.NONE ? 0 : proc.start() + number.value());
      case NumberArg number -> new Value.Constant(number.value());
      case ResourceArg use when use.usesVariable() ->
          new Value.Variable(
              use.uses(), use.divisor(), use.addend(), use.type().resource().defaultValue());
      case ResourceArg literal -> new Value.Constant(literal.value());
      case PointerArg pointer -> new Value.Constant(pointer.guestAddress());
      case VmaArg vma -> new Value.Constant(vma.guestAddress());
      case UnionArg union -> value(union.option());
      case DataArg data -> new Value.Constant(0);
      case StructArg struct -> new Value.Constant(0);
      case ArrayArg array -> new Value.Constant(0);
    };
  }

  private void use(long offset, long size) {
    if (DataArea.contains(offset, 0)) {
      long end = Math.min(offset + Math.clamp(size, 1, MAX_CLEARED), DataArea.SIZE);
      pages.set((int) (offset / PAGE_SIZE), (int) Math.ceilDiv(end, PAGE_SIZE));
    }
  }

  private List<Step> clears() {
    List<Step> clears = new ArrayList<>();
    int first = pages.nextSetBit(0);
    while (first >= 0) {
      int end = pages.nextClearBit(first);
      long address = DataArea.GUEST_BASE + first * PAGE_SIZE;
      clears.add(new Step.Clear(new Step.Range(address, (end - first) * PAGE_SIZE)));
      first = pages.nextSetBit(end);
    }
    return clears;
  }
}
