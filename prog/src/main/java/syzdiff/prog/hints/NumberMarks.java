package syzdiff.prog.hints;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.mutation.Extremes;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.IntType;

/** Gives numbers values of their own, so that an operand of a comparison tells its source. */
@Internal
public final class NumberMarks {
  /** Each mark must fit into a byte. */
  private static final int MAX_MARKS = 64;

  /** Above the small numbers that code compares anyway. */
  private static final int FIRST_MARK = 0x45;

  /** The value for the number at a site of the call with this index. */
  public record Mark(int call, Site site, long value) {}

  private NumberMarks() {}

  /** Marks for the zeros and repeated values up to this call, whose own come first. */
  public static List<Mark> upTo(Program program, int call) {
    Multiset<Long> values = HashMultiset.create();
    IntStream.rangeClosed(0, call)
        .forEach(index ->
            program.call(index).find(NumberArg.class).forEach(arg -> values.add(arg.value())));
    List<Mark> marks = new ArrayList<>();
    for (int index = call; index >= 0; index--) {
      for (Site site : Extremes.numbers(program.call(index))) {
        long mark = FIRST_MARK + (long) marks.size();
        if (marks.size() < MAX_MARKS
            && site.arg() instanceof NumberArg number
            && number.type() instanceof IntType type
            && type.format().truncate(mark) == mark
            && (type.range() == null || type.range().contains(mark))
            && (number.value() == 0 || values.count(number.value()) > 1)) {
          marks.add(new Mark(index, site, mark));
        }
      }
    }
    return marks;
  }

  /** The program with these of its marks. A call that they would make invalid stays as it is. */
  public static Program apply(Program program, List<Mark> marks) {
    Program marked = program;
    for (int index : marks.stream().map(Mark::call).distinct().toList()) {
      Call call =
          Neutralizer.apply(
              Conditions.fix(
                  Site.withNumbers(
                      program.call(index),
                      marks.stream()
                          .filter(mark -> mark.call() == index)
                          .collect(Collectors.toMap(mark -> mark.site().place(), Mark::value)))));
      if (Validation.problem(call).isEmpty()) {
        marked = marked.withCall(index, call);
      }
    }
    return marked;
  }
}
