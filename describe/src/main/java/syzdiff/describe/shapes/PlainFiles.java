package syzdiff.describe.shapes;

import java.util.stream.Stream;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.prog.api.Internal;

/** Files for a command that takes a descriptor, made with calls that all descriptions have. */
@Internal
public final class PlainFiles {
  private PlainFiles() {}

  /** Does nothing for a resource other than fd and fd_event. */
  public static void open(SeedText seed, String resource) {
    if (resource.equals("fd_event")) {
      seed.add(given("eventfd2", resource, "0x0", "0x0"));
    } else if (resource.equals("fd")) {
      seed.add(
          given("openat", resource, "0xffffffffffffff9c", "&AUTO='./file0\\x00'", "0x42", "0x1ff"));
      seed.add(given("ftruncate", "", seed.variable(resource), "0x10000"));
    }
  }

  /** A call of the given descriptions, with the text of its arguments. */
  public static InferredCall given(String name, String result, String... arguments) {
    return new InferredCall(
        name,
        Stream.of(arguments).map(text -> new Part("", new TypeShape.Verbatim("", text))).toList(),
        result);
  }
}
