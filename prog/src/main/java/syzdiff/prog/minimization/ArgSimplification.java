package syzdiff.prog.minimization;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.ArrayArg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Lengths;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.StructArg;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;

/** Makes arguments plain, so that the values that remain are the ones that matter. */
final class ArgSimplification {
  /** Plain arguments are a nicety, and a huge struct must not hold up a verdict. */
  private static final int MAX_QUESTIONS = 100;

  private static final int MAX_ELEMENTS_TRIED = 8;

  private final Search search;
  private final int limit;

  ArgSimplification(Search search) {
    this.search = search;
    this.limit = search.questions() + MAX_QUESTIONS;
  }

  void run() throws InterruptedException {
    for (int i = search.program().size() - 1; i >= 0; i--) {
      if (!search.program().call(i).syscall().attributes().has(CallAttributes.Flag.NO_MINIMIZE)) {
        simplifyCall(i);
      }
    }
  }

  private void simplifyCall(int index) throws InterruptedException {
    List<Site> sites = Site.all(search.program().call(index));
    int next = 0;
    while (next < sites.size() && search.questions() < limit) {
      if (simplify(index, sites.get(next))) {
        sites = Site.all(search.program().call(index));
      } else {
        next++;
      }
    }
  }

  private boolean simplify(int index, Site site) throws InterruptedException {
    for (Arg simpler : simpler(site.arg())) {
      Call call = Conditions.fix(site.replace(simpler));
      if (!(simpler instanceof NumberArg) && isSettled(site.call())) {
        call = Lengths.assign(call);
      }
      call = Neutralizer.apply(call);
      if (search.questions() < limit
          && Validation.problem(call).isEmpty()
          && search.tryCall(index, call)) {
        return true;
      }
    }
    return false;
  }

  /** A length that is already wrong may be the very point of the program, and is left alone. */
  private static boolean isSettled(Call call) {
    return Lengths.assign(call).equals(call);
  }

  /** Simpler values, the simplest first. */
  private static List<Arg> simpler(Arg arg) {
    return switch (arg) {
      case PointerArg pointer when !pointer.isSpecial() && pointer.type().optional() ->
          List.of(PointerArg.nil(pointer.type(), pointer.direction()));
      case NumberArg number
          when number.type() instanceof FlagsType || number.type() instanceof IntType ->
          simplerNumbers(number);
      case StructArg struct when struct.direction() != Direction.OUT -> List.of(zeroed(struct));
      case ArrayArg array -> shorterArrays(array);
      case DataArg data
          when data.type().kind() == BufferType.Kind.BLOB && data.direction() != Direction.OUT ->
          simplerData(data);
      default -> List.of();
    };
  }

  private static List<Arg> simplerNumbers(NumberArg number) {
    List<Arg> simpler = new ArrayList<>(List.of(number.withValue(0)));
    if (number.type() instanceof FlagsType flags && flags.isBitmask()) {
      flags.flags().stream()
          .filter(flag -> (number.value() & flag.value()) != 0)
          .forEach(flag -> simpler.add(number.withValue(number.value() & ~flag.value())));
    }
    return simpler;
  }

  /** All plain numbers at once, which saves a question for each when none of them matters. */
  private static Arg zeroed(Arg arg) {
    if (arg instanceof NumberArg number
        && (number.type() instanceof IntType || number.type() instanceof FlagsType)) {
      return number.withValue(0);
    }
    return arg.children().isEmpty()
        ? arg
        : arg.withChildren(arg.children().stream().map(ArgSimplification::zeroed).toList());
  }

  private static List<Arg> shorterArrays(ArrayArg array) {
    List<Arg> elements = array.elements();
    List<Arg> shorter = new ArrayList<>();
    if (elements.size() > array.type().minCount()) {
      shorter.add(array.withChildren(elements.subList(0, (int) array.type().minCount())));
      for (int i = Math.min(elements.size(), MAX_ELEMENTS_TRIED) - 1; i >= 0; i--) {
        List<Arg> rest = new ArrayList<>(elements);
        rest.remove(i);
        shorter.add(array.withChildren(rest));
      }
    }
    return shorter;
  }

  private static List<Arg> simplerData(DataArg data) {
    long least = Math.min(data.size(), data.type().minSize());
    return List.of(
        data.resized(least),
        data.withData(new byte[data.data().length]),
        data.resized(Math.max(least, data.size() / 2)));
  }
}
