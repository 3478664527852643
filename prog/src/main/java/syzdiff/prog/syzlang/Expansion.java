package syzdiff.prog.syzlang;

/**
 * Bounds the work of one compilation. Templates, aliases, nested flags and inherited values each
 * let a short line stand for much, so all of them are charged here, roughly in bytes of heap.
 */
final class Expansion {
  /** Over ten times what all of syzkaller's descriptions need. */
  static final long MAX_BYTES = 512 << 20;

  /** One entry of a list or a set. */
  static final int ITEM_BYTES = 16;

  private long spent;

  /** Ends the whole compilation past the limit, since every later step would fail too. */
  void spend(long bytes, Position at) {
    spent += bytes;
    if (spent > MAX_BYTES) {
      throw new DescriptionException(
          "%s: with their templates, aliases and flags written out, the descriptions are over %d MiB"
              .formatted(at, MAX_BYTES >> 20));
    }
  }

  /** Charges for a copy of the term. */
  void spendOn(Term term) {
    int text =
        term instanceof Term.Name name
            ? name.name().length()
            : term instanceof Term.Text literal ? literal.bytes().length() : 0;
    spend(ITEM_BYTES + text, term.at());
    for (Term part : term.parts()) {
      spendOn(part);
    }
  }
}
