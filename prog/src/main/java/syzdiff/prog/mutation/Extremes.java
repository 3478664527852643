package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.NumberMaker;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntType;

/**
 * The values at which arithmetic goes wrong: a divisor of zero, a shift by the width, a sum that
 * overflows. Where a check is missing, no comparison hints at them.
 */
@Internal
public final class Extremes {
  private Extremes() {}

  /** The numbers of a call that are amounts, and not lengths, constants or sets of bits. */
  public static List<Site> numbers(Call call) {
    return Site.all(call).stream()
        .filter(site -> site.arg().direction() != Direction.OUT && !SpecialStructs.encloses(site))
        .filter(site -> !NumberMaker.isTimeout(site.fieldName()))
        .filter(site ->
            site.arg().type() instanceof IntType
                || (site.arg().type() instanceof FlagsType flags && !flags.isBitmask()))
        .toList();
  }

  /** The call with each extreme in that place, the likeliest to do harm first. */
  public static List<Call> at(Site site) {
    NumberArg arg = (NumberArg) site.arg();
    int bits = arg.type().format().bits();
    long sign = 1L << (bits - 1);
    List<Call> calls = new ArrayList<>();
    LongStream.of(-1, 0, sign, sign - 1, 1, Long.SIZE, 1L << (bits / 2), sign >>> 1)
        .map(arg.type().format()::truncate)
        .distinct()
        .mapToObj(value -> Neutralizer.apply(Conditions.fix(site.replace(arg.withValue(value)))))
        .filter(call -> !call.equals(site.call()) && Validation.problem(call).isEmpty())
        .forEachOrdered(calls::add);
    return calls;
  }
}
