package syzdiff.checks;

import java.util.function.IntFunction;

/**
 * A family of inputs that grow in proportion to a count.
 *
 * @param count of items in the smaller of the two inputs that are measured
 * @param pastLimit whether the input of that count is to be refused; it is the only one measured
 * @param text one char for each byte
 */
public record Shape(String name, int count, boolean pastLimit, IntFunction<String> text) {
  public static Shape of(String name, int count, IntFunction<String> text) {
    return new Shape(name, count, false, text);
  }

  public static Shape refused(String name, int count, IntFunction<String> text) {
    return new Shape(name, count, true, text);
  }
}
