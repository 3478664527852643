package syzdiff.prog.generation;

import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Makes programs and adds calls to them. It is thread-safe, and cheap to make. */
public final class Generator {

  private final CallChooser chooser;
  private final Dictionary dictionary;
  private final Mentions mentions;
  private final UsableCalls usable;

  public Generator(Target target, CallChooser chooser, Dictionary dictionary) {

    this.chooser = chooser;
    this.dictionary = dictionary;
    this.mentions = new Mentions(dictionary);
    this.usable = new UsableCalls(target, chooser::enabled);
  }

  /** A program of this many calls, or a few more if the last one needs resources. */
  public Program generate(Dice dice, int calls) {
    Draft draft = edit(dice, Program.EMPTY);
    while (draft.size() < Math.min(calls, Program.MAX_CALLS)) {
      draft.insertAny(draft.size());
    }
    return draft.finish();
  }

  /** The wanted calls in order, each preceded by the creators of the resources that it lacks. */
  public Program generate(Dice dice, List<Syscall> wanted) {
    Draft draft = edit(dice, Program.EMPTY);
    for (Syscall call : wanted) {
      draft.pin(draft.insert(draft.size(), call));
    }
    return draft.finish();
  }

  /** Adds the call and any creators that it needs. A full program loses other calls at its end. */
  public Program insert(Dice dice, Program program, int position, Syscall call) {
    Draft draft = edit(dice, program);
    draft.pin(draft.insert(position, call));
    return draft.finish();
  }

  /** Adds a call on one of the anchor's resources or files; see {@link Draft#insertRelated}. */
  public Program insertRelated(Dice dice, Program program, int position, int anchorCall) {
    Draft draft = edit(dice, program);
    draft.pin(anchorCall);
    draft.pin(draft.insertRelated(position, anchorCall));
    return draft.finish();
  }

  /** Opens a program for several changes. */
  public Draft edit(Dice dice, Program program) {
    return new Draft(this, dice, program);
  }

  @Internal
  public Mentions mentions() {
    return mentions;
  }

  CallChooser chooser() {
    return chooser;
  }

  Dictionary dictionary() {
    return dictionary;
  }

  UsableCalls usable() {
    return usable;
  }
}
