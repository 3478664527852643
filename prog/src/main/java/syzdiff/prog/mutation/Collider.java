package syzdiff.prog.mutation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Dependencies;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/** Makes the calls of a program overlap in time, to provoke races. */
public final class Collider {
  /** Each call that is not waited for holds one of the agent's few threads. */
  private static final int MAX_ASYNC = 6;

  /** Enough rounds for two threads to meet, few enough for an emulated guest. */
  private static final List<Integer> RERUNS = List.of(0, 8, 32, 64);

  private static final int SELF_RACE_RERUNS = 256;

  private Collider() {}

  /**
   * Makes the anchor call, or with -1 any call, race with itself or with calls on its resources.
   */
  public static Program collide(Dice dice, Program program, int anchorCall) {
    if (program.isEmpty()) {
      return program;
    }
    int anchor = anchorCall < 0 ? dice.below(program.size()) : anchorCall;
    BitSet connected = new Dependencies(program.calls()).connectedTo(anchor);
    if (program.size() + 2 > Program.MAX_CALLS || dice.oneIn(4)) {
      Program overlapped = overlapInPlace(dice, program, connected);
      if (!overlapped.equals(program) || program.size() + 2 > Program.MAX_CALLS) {
        return overlapped;
      }
    }
    // A rival that makes a resource would only make a second, separate one.
    List<Integer> rivals =
        connected.stream()
            .filter(i -> i == anchor || program.call(i).definedVariables().isEmpty())
            .boxed()
            .toList();
    return racePair(dice, program, anchor, dice.pick(rivals), dice.pick(RERUNS));
  }

  /** Makes one call race with itself at length, if the program has room for two more calls. */
  public static Program selfRace(Dice dice, Program program, int call) {
    return program.size() + 2 > Program.MAX_CALLS
        ? program
        : racePair(dice, program, call, call, SELF_RACE_RERUNS);
  }

  /** Runs copies of two calls against each other, once the resources of both exist. */
  private static Program racePair(Dice dice, Program program, int one, int other, int rerun) {
    boolean swap = dice.oneIn(2);
    Call first = copy(program.call(swap ? other : one), new CallProperties(0, true, rerun));
    Call second = copy(program.call(swap ? one : other), new CallProperties(0, false, rerun));
    List<Call> calls = new ArrayList<>(program.calls());
    // Ahead of the later call, since that one may well be the close that ends the object's life.
    calls.addAll(Math.max(one, other), List.of(first, second));
    return new Program(calls);
  }

  /** Stops waiting for some calls. Not for those whose results are needed. */
  private static Program overlapInPlace(Dice dice, Program program, BitSet connected) {
    List<Call> calls = new ArrayList<>(program.calls());
    long async = calls.stream().filter(call -> call.properties().async()).count();
    for (int i = 0; i < calls.size() - 1 && async < MAX_ASYNC; i++) {
      Call call = calls.get(i);
      if (connected.get(i) && call.definedVariables().isEmpty() && !dice.oneIn(3)) {
        calls.set(i, call.withProperties(call.properties().withAsync(true)));
        async++;
      }
    }
    return new Program(calls);
  }

  private static Call copy(Call call, CallProperties properties) {
    return call.withoutDefinitions().withProperties(properties);
  }
}
