package syzdiff.checks;

import java.util.List;
import syzdiff.prog.error.UserException;

/** One parser, as the seeded test, Jazzer and the benchmark drive it. It only ever parses. */
public interface Check<T> {
  /** Valid inputs to start from. */
  List<byte[]> seeds();

  /**
   * Reads the input as the product does.
   *
   * @throws UserException for a refusal; anything else that is thrown is a bug
   */
  T parse(byte[] input);

  /** Asserts what the rest of the product relies on in a result. */
  void verify(T result);

  /** Asserts that a refusal says where the trouble is. */
  void verifyRefusal(UserException refusal);

  /** Inputs for the benchmark. The first is the usual one, and the others are awkward. */
  List<Shape> shapes();

  /** Whether the input was accepted. */
  default boolean run(byte[] input) {
    T result;
    try {
      result = parse(input);
    } catch (UserException refusal) {
      verifyRefusal(refusal);
      return false;
    }
    verify(result);
    return true;
  }
}
