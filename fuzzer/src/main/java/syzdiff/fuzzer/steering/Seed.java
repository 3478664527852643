package syzdiff.fuzzer.steering;

import java.util.List;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;

/** A program near the aim, with the call that brings it there. */
public final class Seed {
  private final Program program;
  private final int anchor;
  private final long[] points;
  private int picks;

  Seed(Program program, int anchor, long[] points) {
    this.program = program;
    this.anchor = anchor;
    this.points = points;
  }

  public Program program() {
    return program;
  }

  public int anchor() {
    return anchor;
  }

  /** The watched points that the anchor hits. */
  long[] points() {
    return points;
  }

  /** Of two random seeds, takes the one that has been tried less. */
  static Seed pickFresh(Dice dice, List<Seed> seeds) {
    Seed first = dice.pick(seeds);
    Seed second = dice.pick(seeds);
    Seed chosen = first.picks <= second.picks ? first : second;
    chosen.picks++;
    return chosen;
  }
}
