package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.Mentions;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.UnionArg;
import syzdiff.prog.program.Validation;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.LengthType;

/**
 * Carries what is special about one call into other programs. An input that only the patched kernel
 * accepts may do harm only after some set-up, or in some later use, which another program has.
 */
@Internal
public final class Transplants {
  private static final int MAX_NUMBERS = 3;
  private static final int NAMED_WEIGHT = 10;

  /** The donor's value for a number of the host's call. */
  private record Replacement(Site site, long value) {}

  private Transplants() {}

  /** Variants of the host in which a call of the donor's kind has a part of its arguments. */
  public static List<Program> into(Dice dice, Program host, Call donor, Mentions mentions) {
    List<Integer> places =
        IntStream.range(0, host.size())
            .filter(index -> host.call(index).syscall().equals(donor.syscall()))
            .boxed()
            .toList();
    if (places.isEmpty()) {
      return List.of();
    }
    int place = dice.pick(places);
    Call own = host.call(place);
    List<Replacement> numbers = new ArrayList<>();
    List<Call> variants = new ArrayList<>();
    for (int arg = 0; arg < own.args().size(); arg++) {
      if (donor.args().get(arg) instanceof PointerArg pointer
          && !namesResource(pointer)
          && !namesResource(own.args().get(arg))) {
        variants.add(withBuffer(own, donor, arg));
      }
      addNumbers(new Site(own, null, arg, own.args().get(arg)), donor.args().get(arg), numbers);
    }
    // A check often refuses only a combination of values, and the rest must stay as the host has
    // it.
    List<Replacement> named = numbers.stream().filter(each -> mentions.has(each.site())).toList();
    variants.add(replaced(own, named));
    variants.add(replaced(own, numbers));
    variants.add(replaced(own, numbers.stream().filter(each -> dice.oneIn(2)).toList()));
    for (int i = 0; i < MAX_NUMBERS && !numbers.isEmpty(); i++) {
      Replacement one = dice.pickWeighted(numbers, each -> named.contains(each) ? NAMED_WEIGHT : 1);
      numbers.remove(one);
      variants.add(replaced(own, List.of(one)));
    }
    return variants.stream()
        .map(Neutralizer::apply)
        .filter(call -> !call.equals(own) && Validation.problem(call).isEmpty())
        .distinct()
        .map(call -> host.withCall(place, call))
        .toList();
  }

  /** With several, the lengths stay: they are those of the host's own shape. */
  private static Call replaced(Call call, List<Replacement> replacements) {
    Map<List<Integer>, Long> values = new HashMap<>();
    replacements.stream()
        .filter(
            each -> replacements.size() == 1 || !(each.site().arg().type() instanceof LengthType))
        .forEach(each -> values.put(each.site().place(), each.value()));
    return Conditions.fix(Site.withNumbers(call, values));
  }

  /** Lengths are copied and not computed, since a wrong one may be what is special. */
  private static Call withBuffer(Call own, Call donor, int arg) {
    Call call = own.withArg(arg, donor.args().get(arg));
    for (int next = arg + 1;
        next < own.args().size() && own.args().get(next).type() instanceof LengthType;
        next++) {
      call = call.withArg(next, donor.args().get(next));
    }
    return new Allocator().place(call);
  }

  /** Walks both calls for as long as they have one shape. */
  private static void addNumbers(Site site, Arg other, List<Replacement> found) {
    Arg arg = site.arg();
    if (arg instanceof NumberArg number && other instanceof NumberArg theirs) {
      if (number.value() != theirs.value() && arg.direction() != Direction.OUT) {
        found.add(new Replacement(site, theirs.value()));
      }
    } else if (arg.type().equals(other.type())
        && !(arg instanceof UnionArg union && union.index() != ((UnionArg) other).index())) {
      for (int i = 0; i < Math.min(arg.children().size(), other.children().size()); i++) {
        addNumbers(site.child(i), other.children().get(i), found);
      }
    }
  }

  private static boolean namesResource(Arg arg) {
    return (arg instanceof ResourceArg resource
            && (resource.usesVariable() || resource.definesVariable()))
        || arg.children().stream().anyMatch(Transplants::namesResource);
  }
}
