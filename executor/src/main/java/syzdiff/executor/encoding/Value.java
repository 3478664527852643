package syzdiff.executor.encoding;

/** A number that a program passes or stores. */
public sealed interface Value {
  record Constant(long value) implements Value {}

  /**
   * {@code variable / divisor + addend}, or {@code fallback} if the variable's creator failed.
   *
   * @param divisor 0 for no division
   */
  record Variable(int index, long divisor, long addend, long fallback) implements Value {}
}
