package syzdiff.describe.shapes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.describe.handlers.UserInput;
import syzdiff.describe.handlers.UserInput.Use;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/** Declares the commands of one interface, and the resources that pass between them. */
@Internal
public final class Commands {
  private static final Pattern HANDLE = Pattern.compile("(.*_)?(id|handle|hdl|cookie|token)");
  private static final CType LONG = new CType.Int("long", Long.BYTES, false, false);

  private final SyzlangFile file;
  private final String owner;
  private final Function<String, String> files;
  private final Layouts layouts;
  private final Map<String, Long> handles = new LinkedHashMap<>();

  /**
   * @param owner the name of the interface
   * @param files from the name of a table of operations to the resource of its files
   */
  public Commands(
      SyzlangFile file, String owner, int addressFamily, Function<String, String> files) {
    this.file = file;
    this.owner = owner;
    this.files = files;
    layouts = new Layouts(this::resource, addressFamily);
  }

  public Layouts layouts() {
    return layouts;
  }

  /** {@code handler} has the roles "command" and "argument". */
  public List<Operation> ioctls(
      Handler handler, String descriptor, Predicate<HandlerTrace> wanted) {
    List<Handler.Command> commands =
        handler.ioctls("command").stream().filter(each -> wanted.test(each.trace())).toList();
    // A handle is known from the command that makes it, which may come last.
    for (Handler.Command command : commands) {
      argument(command);
      if (returnsHandle(command.trace()) && handles.isEmpty()) {
        handles.put("handle", (long) Integer.BYTES);
      }
    }
    List<Operation> operations = new ArrayList<>();
    for (Handler.Command command : commands) {
      String name = command.selector().name();
      InferredCall call =
          file.call(
              "ioctl",
              name,
              result(command.trace()),
              new Part("fd", new TypeShape.Handle(descriptor, false)),
              new Part(
                  "command", new TypeShape.Constant(Integer.BYTES, command.selector().value())),
              new Part("argument", argument(command)));
      operations.add(new Operation(name, call, command.trace()));
    }
    return operations;
  }

  private TypeShape argument(Handler.Command command) {
    String name = command.selector().name().toLowerCase(Locale.ROOT);
    UserInput argument = command.trace().argument("argument");
    long number = command.selector().value();
    String direction = List.of("", "in", "out", "inout").get((int) (number >>> 30 & 3));
    long size = number >>> 16 & 0x3fff;

    CUnit unit = command.selector().unit();
    CType declared =
        unit.ioctlDefinition(command.selector().source())
            .filter(definition -> definition.arguments().size() == 3)
            .map(definition -> unit.type(definition.arguments().getLast()))
            .filter(type -> !(type instanceof CType.Pointer))
            .orElseGet(() -> new CType.Array(new CType.Int("char", 1, false, false), size));
    // With _IOW and an integer type, many drivers mean the argument itself.
    boolean scalar =
        direction.equals("in") && declared instanceof CType.Int && !argument.is(Use.PASSED_ON);
    if (argument.pointee().isEmpty() && (direction.isEmpty() || scalar)) {
      return argument.is(Use.PASSED_ON)
          ? new TypeShape.Reference("inout", TypeShape.Blob.ANY)
          : argument.isTouched() ? layouts.of(name, LONG, argument) : TypeShape.constant(0);
    }
    // Many numbers have the wrong direction or type, so the handler's copies come first.
    boolean copied =
        argument.pointee().filter(each -> each.type() instanceof CType.Struct).isPresent();
    return new TypeShape.Reference(
        Layouts.direction(argument, direction.isEmpty() ? "out" : direction),
        layouts.pointee(name, copied ? new CType.Opaque() : declared, argument));
  }

  private String result(HandlerTrace trace) {
    if (trace.createdFile().isPresent()) {
      boolean stored = trace.stores(input -> input.fileOperations().isPresent());
      return stored ? "" : files.apply(trace.createdFile().get());
    }
    return returnsHandle(trace) && handles.containsKey("handle") ? handle("handle") : "";
  }

  private static boolean returnsHandle(HandlerTrace trace) {
    return trace.createsHandle() && !trace.stores(input -> true);
  }

  private Optional<TypeShape.Handle> resource(String name, long size, UserInput input) {
    boolean result = input.is(Use.ASSIGNED) && !input.is(Use.READ);
    boolean fits = size == Integer.BYTES || input.isArgument();
    if (fits && input.fileOperations().isPresent()) {
      return Optional.of(new TypeShape.Handle(files.apply(input.fileOperations().get()), true));
    }
    if (fits && Layouts.takesDescriptor(name, input)) {
      return Optional.of(
          new TypeShape.Handle(input.is(Use.EVENT_DESCRIPTOR) ? "fd_event" : "fd", false));
    }
    if (result && (input.is(Use.HANDLE) || HANDLE.matcher(name).matches())) {
      handles.putIfAbsent(name, size);
    }
    return handles.entrySet().stream()
        .filter(each -> each.getValue() == size || input.isArgument())
        .map(Map.Entry::getKey)
        .filter(key -> key.equals(name) || input.is(Use.HANDLE))
        .max(Comparator.comparing(name::equals))
        .map(key -> new TypeShape.Handle(handle(key), result));
  }

  private String handle(String name) {
    long bits = 8 * handles.getOrDefault(name, 4L);
    return file.resource(owner + "_" + name, "[int" + bits + "]: 0, 1, 2, -1");
  }
}
