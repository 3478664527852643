package syzdiff.prog.generation;

import java.util.List;
import syzdiff.prog.random.Dice;
import syzdiff.prog.types.Syscall;

/** Decides which calls go into programs. Implementations are thread-safe. */
public interface CallChooser {
  /** An enabled call to follow those of {@code context}, which may be empty. */
  Syscall next(Dice dice, List<Syscall> context);

  /** One of the candidates, which are enabled and not empty. */
  Syscall among(Dice dice, List<Syscall> candidates);

  /** The answer for a call never changes. */
  boolean enabled(Syscall call);
}
