package syzdiff.describe.c;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.api.Internal;

/** One #define. It stays text until it is used, since a unit sees tens of thousands. */
@Internal
public final class CMacro {
  private final @Nullable String parameters;
  private final String text;

  /** {@code parameters} is null for a macro that takes no brackets. */
  CMacro(@Nullable String parameters, String text) {
    this.parameters = parameters;
    this.text = text;
  }

  public boolean takesArguments() {
    return parameters != null;
  }

  public List<String> parameters() {
    return parameters == null
        ? List.of()
        : Stream.of(parameters.split(",")).map(name -> CTokens.of(name).at(0)).toList();
  }

  /** The body, with parameters as names. Unparsed unless it is one expression. */
  public CExpression body() {
    return expand(List.of()).orElse(CParser.UNPARSED);
  }

  /** The body with these arguments in place, if it is one expression. */
  Optional<CExpression> expand(List<CExpression> arguments) {
    Map<String, CExpression> bound = new HashMap<>();
    List<String> names = parameters();
    for (int i = 0; i < Math.min(names.size(), arguments.size()); i++) {
      bound.put(names.get(i), arguments.get(i));
    }
    return CParser.expression(tokens(), bound);
  }

  CTokens tokens() {
    return CTokens.of(text);
  }
}
