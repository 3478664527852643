package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;

/** Spoils one argument of a call at a time, to take the call down its error paths. */
@Internal
public final class WrongArguments {
  /** The special pointer to an address that is not mapped. */
  private static final long UNMAPPED = -1;

  /** Standard input is /dev/null: a good descriptor, of a kind that few calls want. */
  private static final long OTHER_DESCRIPTOR = 0;

  /** No descriptor, key, process or IPC object has this number. */
  private static final long NO_SUCH_OBJECT = 0x3fff_fff0;

  private WrongArguments() {}

  /** The program with each mistake in turn, those in the call's own arguments first. */
  public static List<Program> of(Program program, int call, int limit) {
    return Site.all(program.call(call)).stream()
        .sorted(Comparator.comparingInt(WrongArguments::depth))
        .flatMap(site ->
            mistakes(site.arg()).stream().filter(arg -> !arg.equals(site.arg())).map(site::replace))
        .limit(limit)
        .map((Call wrong) -> program.withCall(call, wrong))
        .toList();
  }

  private static int depth(Site site) {
    Site parent = site.parent();
    return parent == null ? 0 : 1 + depth(parent);
  }

  private static List<Arg> mistakes(Arg arg) {
    if (arg instanceof PointerArg pointer) {
      return List.of(new PointerArg(pointer.type(), pointer.direction(), UNMAPPED, null));
    }
    List<Arg> wrong = new ArrayList<>();
    if (arg.direction() == Direction.OUT) {
      return wrong;
    }
    if (arg instanceof ResourceArg resource) {
      if (resource.type().resource().root().name().equals("fd")) {
        wrong.add(ResourceArg.literal(resource.type(), resource.direction(), OTHER_DESCRIPTOR));
      }
      long unknown = resource.type().resource().format().truncate(NO_SUCH_OBJECT);
      wrong.add(ResourceArg.literal(resource.type(), resource.direction(), unknown));
    } else if (arg instanceof NumberArg number && number.type() instanceof LengthType) {
      wrong.add(withValue(number, number.value() - 1));
      wrong.add(withValue(number, number.value() + 1));
    } else if (arg instanceof NumberArg number
        && (number.type() instanceof FlagsType || number.type() instanceof IntType)) {
      wrong.add(withValue(number, -1));
    }
    return wrong;
  }

  private static Arg withValue(NumberArg number, long value) {
    return number.withValue(number.type().format().truncate(value));
  }
}
