package syzdiff.prog.text;

import syzdiff.prog.program.Allocator;
import syzdiff.prog.program.Arg;

/** Places the pointees of {@code &AUTO} away from those whose address the text gives. */
final class Addresses {
  private final Allocator given = new Allocator();
  private final Allocator all;
  private boolean anyGiven;
  private boolean anyAutomatic;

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
    anyAutomatic = true;
    return all.allocate(pointee);
  }

  /** Whether a given address may have landed on an automatic one from earlier in the text. */
  boolean mayOverlap() {
    return anyGiven && anyAutomatic;
  }

  /** For a second reading of the same text, which knows all given addresses from the start. */
  Addresses avoidingGiven() {
    return new Addresses(given);
  }
}
