package syzdiff.prog.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import syzdiff.prog.api.Internal;

/** The text files that ship in the jars. */
@Internal
public final class BundledText {
  private BundledText() {}

  /** Takes a path from the package of a class. */
  public static String of(Class<?> neighbour, String name) {
    try {
      return Resources.toString(Resources.getResource(neighbour, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
