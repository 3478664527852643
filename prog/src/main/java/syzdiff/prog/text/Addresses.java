package syzdiff.prog.text;

import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;

/** Places the pointees of {@code &AUTO} away from those whose address the text gives. */
final class Addresses {
  /**
   * Past this many, each search goes on from the last, so that none crosses the same holes again.
   */
  private static final int MAX_FULL_SEARCHES = 256;

  private final Allocator given = new Allocator();
  private final Allocator all;
  private boolean anyGiven;
  private int automatic;
  private long last;

  Addresses() {
    this(new Allocator());
  }

  private Addresses(Allocator taken) {
    all = taken;
  }

  void noteGiven(long address, Arg pointee) {
    anyGiven = true;
    given.reserve(address, pointee.size());
    all.reserve(address, pointee.size());
  }

  long allocate(Arg pointee) {
    last = all.allocate(pointee, ++automatic > MAX_FULL_SEARCHES ? last : 0);
    return last;
  }

  /** Whether a given address may have landed on an automatic one from earlier in the text. */
  boolean mayOverlap() {
    return anyGiven && automatic > 0;
  }

  /** For a second reading of the same text, which knows all given addresses from the start. */
  Addresses avoidingGiven() {
    return new Addresses(given);
  }
}
