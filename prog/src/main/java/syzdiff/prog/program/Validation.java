package syzdiff.prog.program;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.ProcType;
import syzdiff.prog.types.Type;

/**
 * The rules that every program keeps. They are about form: wrong lengths, unknown flags and
 * resources of the wrong kind are all fair things to give a kernel.
 */
public final class Validation {
  private Validation() {}

  /** Throws {@link IllegalArgumentException}, naming the call and the broken rule. */
  public static void check(Program program) {
    for (int i = 0; i < program.size(); i++) {
      Call call = program.call(i);
      Optional<String> problem = problem(call);
      checkArgument(problem.isEmpty(), "call %s, %s: %s", i, call.syscall(), problem.orElse(""));
    }
  }

  /** The first rule that the call breaks. */
  public static Optional<String> problem(Call call) {
    CallProperties properties = call.properties();
    if (properties.failNth() < 0 || properties.rerun() < 0) {
      return Optional.of("fail_nth and rerun cannot be negative");
    }
    if (properties.failNth() > 0 && properties.rerun() > 0) {
      return Optional.of("fail_nth and rerun cannot be combined");
    }
    if (call.result() != Call.NONE && call.syscall().result() == null) {
      return Optional.of("it returns no resource");
    }
    List<Field> parameters = call.syscall().args();
    if (call.args().size() != parameters.size()) {
      return Optional.of("it takes " + parameters.size() + " arguments");
    }
    for (Site site : Site.all(call)) {
      String problem = fitsItsPlace(site) ? problem(site) : "wrong type or direction";
      if (problem != null) {
        return Optional.of(site.fieldName() + ": " + problem);
      }
    }
    return Optional.empty();
  }

  private static boolean fitsItsPlace(Site site) {
    Site parent = site.parent();
    Arg arg = site.arg();
    int index = site.index();
    if (parent == null) {
      return is(arg, site.call().syscall().args().get(index).type(), Direction.IN);
    }
    Direction outer = parent.arg().direction();
    return switch (parent.arg()) {
      case StructArg struct ->
          is(
              arg,
              struct.type().fields().get(index).type(),
              struct.type().directionOf(index, outer));
      case UnionArg union -> is(arg, union.field().type(), union.field().directionWithin(outer));
      case ArrayArg array -> is(arg, array.type().element(), outer);
      case PointerArg pointer ->
          pointer.isSquashed() || is(arg, pointer.type().element(), pointer.type().direction());
      default -> false;
    };
  }

  private static boolean is(Arg arg, Type type, Direction direction) {
    return arg.direction() == direction && (arg.type() == type || arg.type().equals(type));
  }

  private static @Nullable String problem(Site site) {
    return switch (site.arg()) {
      case NumberArg number -> problem(number);
      case DataArg data -> problem(data);
      case ResourceArg resource ->
          unless(
              !resource.definesVariable() || resource.direction() != Direction.IN,
              "an input cannot define a variable");
      case PointerArg pointer ->
          unless(
              pointer.pointee() == null
                  ? DataArea.isSpecialPointer(pointer.address())
                  : DataArea.contains(pointer.address(), pointer.pointee().size()),
              "the pointer is outside the data area");
      case VmaArg vma ->
          unless(
              vma.isSpecial() || DataArea.contains(vma.address(), vma.length()),
              "the pages are outside the data area");
      case StructArg struct ->
          unless(struct.fields().size() == struct.type().fields().size(), "wrong number of fields");
      case ArrayArg array ->
          unless(
              !array.type().hasFixedCount() || array.elements().size() == array.type().minCount(),
              "wrong number of elements");
      case UnionArg union ->
          unless(Conditions.allows(site, union.index()), "the option's condition does not hold");
    };
  }

  private static @Nullable String problem(NumberArg arg) {
    return switch (arg.type()) {
      case ProcType proc ->
          unless(
              arg.value() == ProcType.NONE
                  || Long.compareUnsigned(arg.value(), proc.perProcess()) < 0,
              "the value is outside the process's range");
      case ChecksumType checksum -> unless(arg.value() == 0, "a checksum cannot be given");
      default -> null;
    };
  }

  private static @Nullable String problem(DataArg arg) {
    if (!arg.type().isVariable() && arg.size() != arg.type().size()) {
      return "the buffer must have " + arg.type().size() + " bytes";
    }
    if (arg.data().length != (arg.direction() == Direction.OUT ? 0 : arg.size())) {
      return "the data does not match the buffer's size and direction";
    }
    return unless(!FileNames.escapes(arg), "the file name leaves the sandbox");
  }

  private static @Nullable String unless(boolean holds, String problem) {
    return holds ? null : problem;
  }
}
