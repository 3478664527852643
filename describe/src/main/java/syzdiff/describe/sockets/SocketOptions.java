package syzdiff.describe.sockets;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.describe.handlers.UserInput;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.shapes.Layouts;
import syzdiff.describe.shapes.Operation;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;

/** Declares the options that one handler sets or gets, at each level that it tests for. */
final class SocketOptions {
  static final long SOL_SOCKET = 1;

  private final PatchedKernel kernel;
  private final SyzlangFile file;
  private final Layouts layouts;
  private final String resource;
  private final Set<List<Object>> declared = new HashSet<>();

  SocketOptions(PatchedKernel kernel, SyzlangFile file, Layouts layouts, String resource) {
    this.kernel = kernel;
    this.file = file;
    this.layouts = layouts;
    this.resource = resource;
  }

  /**
   * @param call "setsockopt" or "getsockopt"
   * @param ownLevel the level of a handler that tests for none
   * @param wanted tells by what the handler does whether an option is declared
   */
  List<Operation> declare(
      String call, Symbol function, long ownLevel, Predicate<HandlerTrace> wanted) {
    Handler handler =
        Handler.of(kernel, function, "", "level", "option", "value", "size").orElse(null);
    if (handler == null) {
      return List.of();
    }
    UserInput level = handler.walk().argument("level");
    List<Long> levels = level.equalities().stream().map(UserInput.Named::value).toList();
    List<Operation> operations = new ArrayList<>();
    for (long each : levels.isEmpty() ? List.of(ownLevel) : levels) {
      Handler atLevel = handler.with(level, each);
      for (Handler.Command option : atLevel.commands(atLevel.walk().argument("option"))) {
        // Two levels that share their options, as UDP and UDP-Lite do, need them only once.
        if (wanted.test(option.trace())
            && declared.add(List.of(call, option.selector().name(), option.selector().value()))) {
          operations.add(declare(call, each, option));
        }
      }
    }
    return operations;
  }

  private Operation declare(String call, long level, Handler.Command option) {
    String name = option.selector().name();
    UserInput pointer = option.trace().argument("value");
    TypeShape value = layouts.pointee(name.toLowerCase(Locale.ROOT), new CType.Opaque(), pointer);
    TypeShape size = new TypeShape.Length("value", true, Integer.BYTES);
    boolean sets = call.equals("setsockopt");
    return new Operation(
        name,
        file.call(
            call,
            name,
            "",
            new Part("fd", new TypeShape.Handle(resource, false)),
            new Part("level", TypeShape.constant(level)),
            new Part("option", TypeShape.constant(option.selector().value())),
            new Part(
                "value",
                new TypeShape.Reference(sets ? "in" : Layouts.direction(pointer, "out"), value)),
            new Part("size", sets ? size : new TypeShape.Reference("inout", size))),
        option.trace());
  }
}
