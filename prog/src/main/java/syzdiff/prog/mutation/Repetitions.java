package syzdiff.prog.mutation;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.Optional;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.VmaArg;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/**
 * Gives an argument the value that a like one has. A kernel goes wrong where a request names one
 * object twice, or where two requests meet, and values that are drawn apart are seldom equal.
 */
final class Repetitions {
  private Repetitions() {}

  /** Numbers are alike by their field's name, and structs and unions by their type. */
  private record Kind(Type type, String field) {}

  /** The call with one part taken from a model, which may be the call itself. */
  static Optional<Call> of(Dice dice, Call call, Call model) {
    ListMultimap<Kind, Arg> values = ArrayListMultimap.create();
    for (Site site : Site.all(model)) {
      kind(site).ifPresent(kind -> values.put(kind, site.arg()));
    }
    List<Site> sites =
        Site.all(call).stream().filter(site -> !others(site, values).isEmpty()).toList();
    if (sites.isEmpty()) {
      return Optional.empty();
    }
    Site site = dice.pick(sites);
    return Optional.of(site.replace(dice.pick(others(site, values))));
  }

  /** Whether a copy can stand anywhere: it has no memory of its own, and names no resource. */
  static boolean isPlain(Arg arg) {
    return !(arg instanceof ResourceArg || arg instanceof PointerArg || arg instanceof VmaArg)
        && arg.children().stream().allMatch(Repetitions::isPlain);
  }

  private static List<Arg> others(Site site, ListMultimap<Kind, Arg> values) {
    return kind(site).map(values::get).orElse(List.of()).stream()
        .filter(value -> !value.equals(site.arg()))
        .toList();
  }

  private static Optional<Kind> kind(Site site) {
    Arg arg = site.arg();
    if (arg.direction() != Direction.IN || SpecialStructs.encloses(site)) {
      return Optional.empty();
    }
    return switch (arg.type()) {
      case IntType number -> Optional.of(new Kind(number, site.fieldName()));
      case FlagsType flags -> Optional.of(new Kind(flags, site.fieldName()));
      case StructType struct when isPlain(arg) -> Optional.of(new Kind(struct, ""));
      case UnionType union when !union.isConditionalField() && isPlain(arg) ->
          Optional.of(new Kind(union, ""));
      default -> Optional.empty();
    };
  }
}
