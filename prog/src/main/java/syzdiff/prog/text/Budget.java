package syzdiff.prog.text;

import syzdiff.prog.program.Arg;
import syzdiff.prog.program.DataArg;

/**
 * Bounds the memory that a text may take once parsed. A few characters, such as {@code ""/9999999}
 * or {@code nil}, can stand for megabytes.
 */
final class Budget {
  /** Roughly the heap that one argument takes. */
  private static final int ARG_BYTES = 64;

  private final long limit;
  private long spent;

  Budget(long limit) {
    this.limit = limit;
  }

  void spend(long bytes, Cursor in) {
    spent += ARG_BYTES + bytes;
    if (isExhausted()) {
      throw in.error("the text expands to more than " + (limit >> 20) + " MiB");
    }
  }

  void spendOn(Arg arg, Cursor in) {
    spend(arg instanceof DataArg data ? data.data().length : 0, in);
    for (Arg child : arg.children()) {
      spendOn(child, in);
    }
  }

  boolean isExhausted() {
    return spent > limit;
  }
}
