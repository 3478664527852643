package syzdiff.selftests.seeds;

import java.util.List;
import syzdiff.prog.program.Arg;

/**
 * A recorded value as an argument of some type.
 *
 * @param score the higher, the more the type says about this value
 */
record Fit(Arg arg, int score) {
  /** A described constant or string is there. */
  static final int EXACT = 4;

  /** The value is, or is not, among those that the type suggests. */
  static final int LIKELY = 1;

  static final int UNLIKELY = -1;

  /** The type wants a zero and the value is none, or the type had to be given up for bytes. */
  static final int FORCED = -3;

  /** This outweighs what the other arguments may have in common by chance. */
  static final int WRONG_RESOURCE = -20;

  static List<Arg> args(List<Fit> fits) {
    return fits.stream().map(Fit::arg).toList();
  }

  static int score(List<Fit> fits) {
    return fits.stream().mapToInt(Fit::score).sum();
  }
}
