package syzdiff.describe.shapes;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** A call of a {@link SyzlangFile}. {@code result} is a resource, or empty. */
@Internal
public record InferredCall(String name, List<TypeShape.Part> arguments, String result) {
  public Stream<TypeShape> shapes() {
    return arguments.stream().flatMap(argument -> argument.shape().inSeed());
  }

  /** The resources that it takes. */
  public List<String> takes() {
    return handles(false).toList();
  }

  /** The resources that it returns or stores. */
  public List<String> makes() {
    return Stream.concat(handles(true), Stream.of(result)).filter(name -> !name.isEmpty()).toList();
  }

  private Stream<String> handles(boolean made) {
    return shapes()
        .flatMap(shape ->
            shape instanceof TypeShape.Handle handle && handle.made() == made
                ? Stream.of(handle.resource())
                : Stream.empty());
  }
}
