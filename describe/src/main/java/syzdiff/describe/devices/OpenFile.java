package syzdiff.describe.devices;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.handlers.HandlerTrace;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Leads;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.describe.shapes.Commands;
import syzdiff.describe.shapes.InferredCall;
import syzdiff.describe.shapes.Operation;
import syzdiff.describe.shapes.Scenarios;
import syzdiff.describe.shapes.SeedText;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;

/** Describes what can be done with one kind of descriptor, and with those that its ioctls make. */
final class OpenFile {
  private static final long MAP_SHARED_FIXED = 0x11;

  private final PatchedKernel kernel;
  private final SyzlangFile file;
  private final Table table;
  private final String name;
  private final Part descriptor;
  private final Commands commands;
  private final List<Operation> operations = new ArrayList<>();
  private final List<InferredCall> uses = new ArrayList<>();
  private final List<OpenFile> children = new ArrayList<>();
  private final Scenarios scenarios;

  /** {@code described} has the tables that are done, and gains those of the children. */
  OpenFile(
      PatchedKernel kernel,
      SyzlangFile file,
      Table table,
      String name,
      String resource,
      Consumer<SeedText> opening,
      Set<Symbol> described) {
    this.kernel = kernel;
    this.file = file;
    this.table = table;
    this.name = name;
    descriptor = new Part("fd", new TypeShape.Handle(resource, false));
    commands = new Commands(file, name, 0, this::anonymous);
    scenarios = new Scenarios(kernel.leads(), operations, opening, seed -> uses.forEach(seed::add));
    // On any descriptor a command mostly fails, so only those that matter are worth the time.
    Predicate<HandlerTrace> wanted =
        trace -> !resource.equals("fd") || trace.distance() < Leads.GUESSED;
    (table.is("block_device_operations")
            ? Handler.of(kernel, ioctl(table), "", "", "command", "argument")
            : Handler.of(kernel, ioctl(table), "", "command", "argument"))
        .ifPresent(handler -> operations.addAll(commands.ioctls(handler, resource, wanted)));
    if (!resource.equals("fd")) {
      declareWrites();
      declareUses();
    }
    for (Operation operation : operations) {
      operation.trace().createdFile().flatMap(this::tableNamed).stream()
          .filter(child -> described.add(child.variable()))
          .forEach(child -> addChild(child, operation, described));
    }
  }

  static StaticValue ioctl(Table table) {
    return table.field(
        table.is("file_operations")
            ? "unlocked_ioctl"
            : table.is("proc_ops") ? "proc_ioctl" : "ioctl");
  }

  List<String> seeds() {
    List<String> own = new ArrayList<>(scenarios.aimed());
    if (own.isEmpty()) {
      own.add(scenarios.plain());
      own.addAll(scenarios.enabled());
    }
    List<List<String>> all = new ArrayList<>(List.of(own));
    children.forEach(child -> all.add(child.seeds()));
    return Description.inTurn(all);
  }

  private void addChild(Table child, Operation creator, Set<Symbol> described) {
    String operationsName = child.variable().sourceName();
    file.heading("The file that " + creator.name() + " makes, from " + operationsName);
    children.add(
        new OpenFile(
            kernel,
            file,
            child,
            operationsName.replaceFirst("_(fops|ops|file_operations)$", ""),
            anonymous(operationsName),
            seed -> scenarios.reach(seed, creator),
            described));
  }

  private String anonymous(String operationsName) {
    return operationsName.isEmpty() ? "fd" : file.resource("fd_" + operationsName, "[fd]");
  }

  private Optional<Table> tableNamed(String variable) {
    return kernel
        .binary()
        .symbols()
        .named(variable)
        .flatMap(symbol -> kernel.value(symbol).map(value -> new Table(value, symbol, 0)))
        .filter(child -> child.is("file_operations"));
  }

  /** A handler that copies a struct in gets that struct, once for each kind of message. */
  private void declareWrites() {
    Handler handler = Handler.of(kernel, table.field("write"), "", "buffer", "count").orElse(null);
    if (handler == null || !table.is("file_operations")) {
      return;
    }
    HandlerTrace whole = handler.walk();
    List<Handler.Command> messages = handler.messages(whole);
    messages.forEach(message -> declareWrite(message.selector().name(), message.trace()));
    if (messages.isEmpty()) {
      declareWrite(name + "_message", whole);
    }
  }

  private void declareWrite(String variant, HandlerTrace trace) {
    TypeShape message =
        commands
            .layouts()
            .pointee(
                variant.toLowerCase(Locale.ROOT), new CType.Opaque(), trace.argument("buffer"));
    operations.add(new Operation(variant, transfer("write", variant, "in", message), trace));
  }

  private void declareUses() {
    boolean block = table.is("block_device_operations");
    if (block || has("write") || has("write_iter")) {
      uses.add(transfer("write", name, "in", new TypeShape.Blob(0, 0, block ? 512 : 64)));
    }
    if (has("poll")) {
      TypeShape events = TypeShape.Scalar.oneOf("poll_events", 2, List.of(1L, 2L, 4L));
      TypeShape entry =
          new TypeShape.Structure(
              name + "_pollfd",
              List.of(
                  descriptor,
                  new Part("events", events),
                  new Part("seen", new TypeShape.Constant(2, 0))));
      uses.add(
          file.call(
              "poll",
              name,
              "",
              new Part("entries", new TypeShape.Reference("in", entry)),
              new Part("count", TypeShape.constant(1)),
              new Part("timeout", TypeShape.constant(0))));
    }
    if (block || has("read") || has("read_iter")) {
      uses.add(transfer("read", name, "out", new TypeShape.Blob(0, 0, 4096)));
    }
    if (has("mmap")) {
      uses.add(
          file.call(
              "mmap",
              name,
              "",
              new Part("address", new TypeShape.Verbatim("vma", "&(0x7f0000800000/0x1000)")),
              new Part("size", new TypeShape.Length("address", false, Long.BYTES)),
              new Part("protection", TypeShape.Scalar.oneOf("protection", 4, List.of(3L, 1L, 2L))),
              new Part("flags", TypeShape.constant(MAP_SHARED_FIXED)),
              descriptor,
              new Part("offset", new TypeShape.Verbatim("intptr[0:0x10000, 0x1000]", "0x0"))));
    }
  }

  private boolean has(String operation) {
    return table.field(operation).number() != 0;
  }

  private InferredCall transfer(String call, String variant, String direction, TypeShape data) {
    return file.call(
        call,
        variant,
        "",
        descriptor,
        new Part("data", new TypeShape.Reference(direction, data)),
        new Part("size", new TypeShape.Length("data", true, Long.BYTES)));
  }
}
