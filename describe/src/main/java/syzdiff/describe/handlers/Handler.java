package syzdiff.describe.handlers;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import syzdiff.describe.c.CDefinition;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/**
 * A function that user space calls with arguments of its choice. To learn about one command, it is
 * walked with the selecting argument fixed, so that only that command's branches are taken.
 */
@Internal
public final class Handler {
  /** For a command whose number holds no size, since the caller chooses one. */
  private static final long CHOSEN_SIZE = 64;

  /** One value of a selector, and what the handler does for it. */
  public record Command(UserInput.Named selector, HandlerTrace trace) {}

  private final PatchedKernel kernel;
  private final CDefinition function;
  private final List<String> roles;
  private final Map<String, Long> fixed;

  private Handler(
      PatchedKernel kernel, CDefinition function, List<String> roles, Map<String, Long> fixed) {
    this.kernel = kernel;
    this.function = function;
    this.roles = roles;
    this.fixed = fixed;
  }

  /** {@code roles} names the parameters in order; one that user space does not control is "". */
  public static Optional<Handler> of(PatchedKernel kernel, StaticValue pointer, String... roles) {
    return pointer.symbol().flatMap(symbol -> of(kernel, symbol, roles));
  }

  public static Optional<Handler> of(PatchedKernel kernel, Symbol symbol, String... roles) {
    return kernel
        .units()
        .function(symbol)
        .map(function -> new Handler(kernel, function, List.of(roles), Map.of()));
  }

  public HandlerTrace walk() {
    return new HandlerWalk(kernel, fixed).run(function, roles);
  }

  /** The same handler where an input has one value. */
  public Handler with(UserInput input, long value) {
    Map<String, Long> more = new HashMap<>(fixed);
    more.put(input.path, value);
    return new Handler(kernel, function, roles, more);
  }

  /** One command for each constant that the input is compared with. */
  public List<Command> commands(UserInput selector) {
    return commands(selector, selector.equalities());
  }

  /** The commands of an ioctl handler, which may test parts of the number or use a table. */
  public List<Command> ioctls(String role) {
    UserInput selector = walk().argument(role);
    Map<Long, UserInput.Named> numbers = new LinkedHashMap<>(selector.equalities);
    selector.partialEqualities.values().stream()
        .flatMap(part -> wholeNumber(part).stream())
        .forEach(whole -> numbers.putIfAbsent(whole.value(), whole));
    if (numbers.isEmpty()) {
      CUnit unit = function.unit();
      unit.names()
          .map(CExpression.Name::new)
          .filter(name -> unit.ioctlDefinition(name).isPresent())
          .forEach(name ->
              unit.constant(name)
                  .ifPresent(value -> numbers.put(value, new UserInput.Named(value, name, unit))));
    }
    return commands(selector, numbers.values());
  }

  /** The commands of a message, by the first of its fields that the handler switches on. */
  public List<Command> messages(HandlerTrace whole) {
    return whole
        .inputs()
        .filter(input -> input.is(UserInput.Use.SWITCHED_ON) && input.path.contains(">"))
        .findFirst()
        .map(this::commands)
        .orElse(List.of());
  }

  private List<Command> commands(UserInput selector, Collection<UserInput.Named> values) {
    List<Command> commands = new ArrayList<>();
    for (UserInput.Named value : values) {
      HandlerTrace trace = with(selector, value.value()).walk();
      // The selector itself is then described with that value alone.
      trace
          .inputs()
          .filter(input -> input.path.equals(selector.path))
          .forEach(input -> {
            input.equalities.put(value.value(), value);
            input.refusals.add(other -> other == value.value() ? 0 : 1);
          });
      commands.add(new Command(value, trace));
    }
    return commands;
  }

  private static Optional<UserInput.Named> wholeNumber(UserInput.Named part) {
    CUnit unit = part.unit();
    List<CExpression> parts =
        part.source()
            .parts()
            .sorted(Comparator.comparing(each -> unit.ioctlDefinition(each).isEmpty()))
            .toList();
    for (CExpression inner : parts) {
      long value = unit.constant(inner).orElse(0);
      if (value >>> 16 != 0 || (value != 0 && unit.ioctlDefinition(inner).isPresent())) {
        boolean sizeless = value >>> 30 != 0 && (value >>> 16 & 0x3fff) == 0;
        return Optional.of(
            new UserInput.Named(value | (sizeless ? CHOSEN_SIZE << 16 : 0), inner, unit));
      }
    }
    return Optional.empty();
  }
}
