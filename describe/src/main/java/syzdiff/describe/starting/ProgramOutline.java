package syzdiff.describe.starting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArea;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Defaults;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.Target;
import syzdiff.prog.types.Type;

/**
 * Completes a program whose text gives only the values that matter. What it leaves as {@code nil}
 * or zero becomes the first value that the descriptions allow, or the newest resource that fits.
 * Lengths and addresses are computed.
 */
@Internal
public final class ProgramOutline {
  private static final int INPUT_SIZE = 64;
  private static final int OUTPUT_SIZE = 4096;
  private static final int MAPPED_PAGES = 2;

  /** Above the variables of any text. */
  private static final int FIRST_OWN_VARIABLE = 1000;

  private final SequencedMap<Integer, Resource> made = new LinkedHashMap<>();
  private final SequencedMap<Integer, Resource> madeByCall = new LinkedHashMap<>();
  private final Allocator memory = new Allocator();
  private int nextVariable = FIRST_OWN_VARIABLE;

  private ProgramOutline() {}

  /** The text without the calls that the descriptions lack. */
  public static String withKnownCalls(Target target, String text) {
    return text.lines()
        .filter(line ->
            ProgramText.callNames(line).stream().allMatch(call -> target.syscall(call).isPresent()))
        .collect(Collectors.joining("\n"));
  }

  public static Program complete(Target target, String text) {
    ProgramOutline outline = new ProgramOutline();
    List<Call> calls = new ArrayList<>();
    for (Call call : ProgramText.parse(target, text, Strictness.STRICT).calls()) {
      calls.add(outline.complete(call));
    }
    return new Program(calls);
  }

  private Call complete(Call call) {
    Call filled = call.withArgs(call.args().stream().map(this::fill).toList());
    Resource result = call.syscall().result();
    if (result != null) {
      filled = filled.withResult(define(call.result(), result));
    }
    made.putAll(madeByCall);
    madeByCall.clear();
    return memory.place(Lengths.assign(Conditions.fix(filled)));
  }

  private int define(int given, Resource kind) {
    int variable = given == Call.NONE ? nextVariable++ : given;
    madeByCall.put(variable, kind);
    return variable;
  }

  private Arg fill(Arg arg) {
    return switch (arg) {
      case NumberArg number -> number.direction() == Direction.OUT ? number : number(number);
      case ResourceArg resource -> resource(resource);
      case DataArg data -> data(data);
      case VmaArg vma -> vma.isSpecial() && !vma.type().optional() ? lastPages(vma) : vma;
      case PointerArg pointer when pointer.pointee() instanceof ArrayArg array ->
          pointer.withPointee(fillChildren(atLeast(array, 1)));
      case ArrayArg array -> fillChildren(atLeast(array, array.type().minCount()));
      case PointerArg pointer -> fillChildren(pointer);
      case StructArg struct -> fillChildren(struct);
      case UnionArg union -> fillChildren(union);
    };
  }

  private Arg fillChildren(Arg arg) {
    return arg.children().isEmpty()
        ? arg
        : arg.withChildren(arg.children().stream().map(this::fill).toList());
  }

  private static Arg atLeast(ArrayArg array, long count) {
    int wanted = (int) Math.max(count, array.type().minCount());
    return array.elements().isEmpty()
        ? array.withChildren(
            Collections.nCopies(wanted, Defaults.of(array.type().element(), array.direction())))
        : array;
  }

  private static Arg number(NumberArg arg) {
    long first =
        switch (arg.type()) {
          case FlagsType flags -> flags.flags().getFirst().value();
          case IntType(var name, var format, IntType.Range range)
              when range != null && !range.contains(0) ->
              range.min();
          case ProcType proc -> 0;
          default -> arg.value();
        };
    return Defaults.isDefault(arg) ? arg.withValue(arg.type().format().truncate(first)) : arg;
  }

  private Arg resource(ResourceArg arg) {
    Resource kind = arg.type().resource();
    if (arg.direction() == Direction.OUT) {
      return arg.defining(define(arg.defines(), kind));
    }
    if (arg.type().optional() || !Defaults.isDefault(arg)) {
      return arg;
    }
    return made.reversed().entrySet().stream()
        .filter(variable -> variable.getValue().isA(kind))
        .findFirst()
        .map(variable -> arg.withUse(variable.getKey()))
        .orElse(arg);
  }

  private static Arg data(DataArg arg) {
    BufferType type = arg.type();
    if (!type.values().isEmpty() && arg.direction() != Direction.OUT) {
      return type.values().contains(new String(arg.data(), ISO_8859_1))
          ? arg
          : DataArg.of(type, arg.direction(), type.values().getFirst());
    }
    if (arg.size() > 0) {
      return arg;
    }
    if (arg.direction() == Direction.OUT) {
      return arg.resized(Math.clamp(OUTPUT_SIZE, type.minSize(), type.maxSize()));
    }
    return switch (type.kind()) {
      case FILENAME -> DataArg.of(type, arg.direction(), "./file0\0");
      case STRING -> DataArg.of(type, arg.direction(), "syz0\0");
      case BLOB -> arg.resized(type.maxSize() == Type.UNBOUNDED ? INPUT_SIZE : type.minSize());
      case GLOB, TEXT, COMPRESSED_IMAGE -> arg;
    };
  }

  private static Arg lastPages(VmaArg arg) {
    long most = arg.type().maxPages();
    long pages = most == 0 ? MAPPED_PAGES : Math.clamp(MAPPED_PAGES, arg.type().minPages(), most);
    long length = pages * DataArea.PAGE_SIZE;
    return new VmaArg(arg.type(), arg.direction(), DataArea.SIZE - length, length);
  }
}
