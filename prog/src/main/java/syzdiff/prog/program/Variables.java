package syzdiff.prog.program;

import it.unimi.dsi.fastutil.ints.Int2IntMap;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Brings the variables of a list of calls into the form that {@link Program} promises. */
final class Variables {
  /** By a variable's old number, which definition it means now; they are counted in order. */
  private final Int2IntMap latest = new Int2IntOpenHashMap();

  private final BitSet used = new BitSet();
  private int definitions;

  private Variables() {
    latest.defaultReturnValue(Call.NONE);
  }

  static List<Call> renumber(List<Call> calls) {
    List<List<ResourceArg>> resources =
        calls.stream().map(call -> call.find(ResourceArg.class)).toList();
    Variables survey = new Variables();
    for (int i = 0; i < calls.size(); i++) {
      survey.note(calls.get(i), resources.get(i));
    }
    int[] numbers = new int[survey.definitions];
    int next = 0;
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = survey.used.get(i) ? next++ : Call.NONE;
    }
    Variables replay = new Variables();
    List<Call> renumbered = new ArrayList<>(calls.size());
    for (int i = 0; i < calls.size(); i++) {
      renumbered.add(replay.rename(calls.get(i), resources.get(i), numbers));
    }
    return List.copyOf(renumbered);
  }

  private void note(Call call, List<ResourceArg> resources) {
    for (ResourceArg arg : resources) {
      if (latest.containsKey(arg.uses())) {
        used.set(latest.get(arg.uses()));
      }
    }
    define(call.result());
    resources.forEach(arg -> define(arg.defines()));
  }

  private Call rename(Call call, List<ResourceArg> resources, int[] numbers) {
    List<ResourceArg> renamed = new ArrayList<>(resources.size());
    for (ResourceArg arg : resources) {
      renamed.add(arg.usesVariable() ? arg.withUse(number(latest.get(arg.uses()), numbers)) : arg);
    }
    Call result = call.withResult(number(define(call.result()), numbers));
    renamed.replaceAll(arg -> arg.defining(number(define(arg.defines()), numbers)));
    if (renamed.equals(resources)) {
      return result;
    }
    var inOrder = renamed.iterator();
    return Site.rewrite(
        result, site -> site.arg() instanceof ResourceArg ? inOrder.next() : site.arg());
  }

  private int define(int variable) {
    if (variable == Call.NONE) {
      return Call.NONE;
    }
    latest.put(variable, definitions);
    return definitions++;
  }

  private static int number(int definition, int[] numbers) {
    return definition == Call.NONE ? Call.NONE : numbers[definition];
  }
}
