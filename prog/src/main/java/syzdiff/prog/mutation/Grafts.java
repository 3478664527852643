package syzdiff.prog.mutation;

import syzdiff.prog.api.Internal;
import syzdiff.prog.generation.Draft;
import syzdiff.prog.generation.Generator;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/** Joins one call of a donor with another program, on the same resources. */
@Internal
public record Grafts(Generator generator, Dice dice, Program donor, int call) {
  /** The donor up to its call, and then what the host does after {@code place}. */
  public Program followedBy(Program host, int place) {
    Draft draft = generator.edit(dice, donor.retainIndices(index -> index <= call));
    draft.pin(call);
    draft.borrow(draft.size(), host, place + 1, host.size());
    return draft.finish();
  }

  /** The host, with the donor's call after {@code place}. */
  public Program after(Program host, int place) {
    Draft draft = generator.edit(dice, host);
    draft.pin(place);
    draft.borrow(place + 1, donor.withCall(call, withShiftedFault()), call, call + 1);
    return draft.finish();
  }

  /** On an object in another state, the same allocation may come a little sooner or later. */
  private Call withShiftedFault() {
    Call own = donor.call(call);
    int nth = own.properties().failNth();
    return nth == 0 || dice.oneIn(2)
        ? own
        : own.withProperties(own.properties().withFailNth(Math.max(1, nth + dice.between(-2, 2))));
  }
}
