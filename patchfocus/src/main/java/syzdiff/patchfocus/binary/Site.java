package syzdiff.patchfocus.binary;

/** An instruction that ties its function to something else. */
public sealed interface Site {
  long address();

  /** A call, or a jump to another function. */
  record Call(long address, long callee) implements Site {}

  /**
   * A call through a pointer.
   *
   * @param offset of the field that the pointer came from, or {@link #UNKNOWN}
   * @param load the instruction that read the field
   */
  record IndirectCall(long address, int offset, long load) implements Site {
    public static final int UNKNOWN = -1;
  }

  /** A use of the address of a function or a variable. */
  record Reference(long address, Symbol symbol) implements Site {}

  /** A comparison with a constant, or a test of constant bits. */
  record Comparison(long address, long value) implements Site {}
}
