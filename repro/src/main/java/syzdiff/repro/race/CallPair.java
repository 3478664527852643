package syzdiff.repro.race;

import java.util.ArrayList;
import java.util.List;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.CallProperties;
import syzdiff.prog.program.Preemption;
import syzdiff.prog.program.Program;

/**
 * Two calls that may race, with those that make their objects. All use one program's variables.
 *
 * @param victim the call that is stopped
 * @param rival the call that runs meanwhile
 */
record CallPair(List<Call> setup, Call victim, Call rival) {
  CallPair {
    setup = List.copyOf(setup);
    victim = victim.withoutDefinitions();
    rival = rival.withoutDefinitions();
  }

  CallPair swapped() {
    return new CallPair(setup, rival, victim);
  }

  int victimIndex() {
    return setup.size();
  }

  /** One after the other. */
  Program program() {
    return program(victim);
  }

  Program program(Preemption place) {
    return program(victim.withProperties(CallProperties.NONE.withPreemption(place)));
  }

  private Program program(Call first) {
    List<Call> calls = new ArrayList<>(setup);
    calls.addAll(List.of(first, rival));
    return new Program(calls);
  }
}
