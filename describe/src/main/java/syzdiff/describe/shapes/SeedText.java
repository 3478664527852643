package syzdiff.describe.shapes;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import syzdiff.prog.api.Internal;

/** The text of one program, built a call at a time. A call takes the newest of each resource. */
@Internal
public final class SeedText {

  private final List<String> lines = new ArrayList<>();
  private final Map<String, String> variables = new HashMap<>();
  private int count;

  /** One integer or string that differs from its usual value. */
  public record Variation(TypeShape shape, long number, String text) {
    public static final Variation NONE = new Variation(TypeShape.Blob.ANY, 0, "");

    /** Each boundary of each integer of a call: the first of all, then the second, and so on. */
    public static List<Variation> of(InferredCall call) {
      List<List<Variation>> each = new ArrayList<>();
      call.shapes()
          .forEach(shape -> {
            if (shape instanceof TypeShape.Scalar scalar) {
              each.add(scalar.boundaries().stream().map(n -> new Variation(shape, n, "")).toList());
            }
          });
      int most = each.stream().mapToInt(List::size).max().orElse(0);
      return IntStream.range(0, most)
          .boxed()
          .flatMap(i -> each.stream().filter(list -> i < list.size()).map(list -> list.get(i)))
          .toList();
    }

    @SuppressWarnings("ReferenceEquality") // Two fields may have equal shapes.
    private boolean concerns(TypeShape other) {
      return shape == other;
    }
  }

  public SeedText add(InferredCall call) {
    return add(call, Variation.NONE);
  }

  public SeedText add(InferredCall call, Variation variation) {
    Map<String, String> made = new HashMap<>();
    String arguments =
        call.arguments().stream()
            .map(argument -> value(argument.shape(), false, variation, made))
            .collect(Collectors.joining(", ", "(", ")"));
    String result = call.result().isEmpty() ? "" : define(call.result(), made) + " = ";
    lines.add(result + call.name() + arguments);
    variables.putAll(made);
    return this;
  }

  public boolean has(String resource) {
    return variables.containsKey(resource);
  }

  /** The variable that the next call would get. */
  public String variable(String resource) {
    return variables.getOrDefault(resource, "nil");
  }

  /** Has the next calls take another variable. */
  public SeedText use(String resource, String variable) {
    variables.put(resource, variable);
    return this;
  }

  public int size() {
    return lines.size();
  }

  public String text() {
    return String.join("\n", lines) + "\n";
  }

  private String define(String resource, Map<String, String> made) {
    String variable = "r" + count++;
    made.put(resource, variable);
    return variable;
  }

  private String value(
      TypeShape shape, boolean inMemory, Variation change, Map<String, String> made) {
    Function<TypeShape, String> inner = part -> value(part, true, change, made);
    return switch (shape) {
      case TypeShape.Scalar scalar -> {
        long value = change.concerns(scalar) ? change.number() : scalar.usual();
        yield (SyzlangFile.isUnion(scalar, inMemory) ? "@any=" : "")
            + SyzlangFile.number(value, scalar.size());
      }
      case TypeShape.Constant constant -> SyzlangFile.number(constant.value(), constant.size());
      case TypeShape.Blob blob -> "\"\"/" + blob.usual();
      case TypeShape.Padding padding -> "nil";
      case TypeShape.Strings strings ->
          quoted(
              (change.concerns(strings) ? change.text() : strings.values().getFirst())
                  + (strings.terminated() ? "\0" : ""));
      case TypeShape.Glob glob -> quoted(String.join(":", glob.patterns()) + "\0");
      case TypeShape.Reference(String direction, TypeShape target) ->
          direction.equals("out") && !(target instanceof TypeShape.Blob) && !makesResource(target)
              ? "&AUTO"
              : "&AUTO=" + inner.apply(target);
      case TypeShape.Length length -> "AUTO";
      case TypeShape.Handle(String resource, boolean stored) ->
          stored ? "<" + define(resource, made) + "=>0x0" : variable(resource);
      case TypeShape.Repetition(TypeShape element, long length) ->
          LongStream.range(0, Math.max(1, length))
              .mapToObj(i -> i == 0 ? inner.apply(element) : "nil")
              .collect(Collectors.joining(", ", "[", "]"));
      case TypeShape.Structure structure ->
          structure.parts().stream()
              .map(part -> inner.apply(part.shape()))
              .collect(Collectors.joining(", ", "{", "}"));
      case TypeShape.Alternatives union ->
          "@"
              + union.options().getFirst().name()
              + "="
              + inner.apply(union.options().getFirst().shape());
      case TypeShape.Verbatim verbatim -> verbatim.value();
    };
  }

  private static boolean makesResource(TypeShape shape) {
    return shape.inSeed().anyMatch(part -> part instanceof TypeShape.Handle);
  }

  private static String quoted(String text) {
    return text.chars()
        .mapToObj(c ->
            c < ' ' || c > '~' || c == '\'' || c == '\\'
                ? "\\x%02x".formatted(c)
                : Character.toString(c))
        .collect(Collectors.joining("", "'", "'"));
  }
}
