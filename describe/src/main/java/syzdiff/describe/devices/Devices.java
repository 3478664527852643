package syzdiff.describe.devices;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.kernel.Description;
import syzdiff.describe.kernel.Family;
import syzdiff.describe.kernel.FilePaths;
import syzdiff.describe.kernel.Leads;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.describe.shapes.InferredCall;
import syzdiff.describe.shapes.PlainFiles;
import syzdiff.describe.shapes.SeedText;
import syzdiff.describe.shapes.SyzlangFile;
import syzdiff.describe.shapes.TypeShape;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Syscall;

/** Finds the tables of file operations that lead to the change, and how their files are opened. */
@Internal
public final class Devices implements Family {
  private static final int MAX_DEVICES = 4;
  private static final long TIOCSETD = 0x5423;

  /** O_RDWR, O_RDONLY and O_WRONLY with O_NONBLOCK; then O_RDWR alone. */
  private static final List<Long> OPEN_FLAGS = List.of(0x802L, 0x800L, 0x801L, 2L);

  @Override
  public String name() {
    return "devices";
  }

  @Override
  public Description describe(PatchedKernel kernel) {
    SyzlangFile file = new SyzlangFile("device");
    FilePaths paths = new FilePaths(kernel);
    Set<Symbol> described = new HashSet<>();
    List<OpenFile> devices = new ArrayList<>();
    List<Table> nameless = new ArrayList<>();
    for (Table table : tables(kernel)) {
      if (devices.size() == MAX_DEVICES) {
        break;
      }
      List<String> nodes =
          table.is("tty_ldisc_ops") ? List.of(FilePaths.PSEUDO_TERMINAL) : paths.ofDevice(table);
      if (nodes.isEmpty()) {
        nameless.add(table);
      } else if (described.add(table.variable())) {
        devices.add(node(kernel, file, table, nodes, described));
      }
    }
    for (Table table : nameless) {
      if (devices.size() < MAX_DEVICES
          && kernel.leads().distance(OpenFile.ioctl(table)) < Leads.GUESSED
          && !table.variable().name().equals("socket_file_ops")
          && described.add(table.variable())) {
        devices.add(withoutNode(kernel, file, table, paths, described));
      }
    }
    return new Description(
        file.text(), Description.inTurn(devices.stream().map(OpenFile::seeds).toList()), List.of());
  }

  /** The parent of an anonymous file is mostly in the same unit. */
  private static List<Table> tables(PatchedKernel kernel) {
    List<Table> tables = new ArrayList<>(kernel.tables().leading());
    for (Table table : kernel.tables().leading()) {
      if (table.is("file_operations")) {
        kernel
            .unitOf(table.variable())
            .filter(
                unit -> !kernel.units().of(unit).calls(f -> f.startsWith("anon_inode_")).isEmpty())
            .ifPresent(unit -> tables.addAll(kernel.tables().definedIn(unit, table.distance())));
      }
    }
    tables.removeIf(table ->
        !table.is("file_operations", "block_device_operations", "proc_ops", "tty_ldisc_ops"));
    return tables;
  }

  private static OpenFile node(
      PatchedKernel kernel,
      SyzlangFile file,
      Table table,
      List<String> paths,
      Set<Symbol> described) {
    String path = paths.getFirst();
    String name =
        path.substring(path.lastIndexOf('/') + 1).replace(FilePaths.NUMBER, "").replace("*", "");
    file.heading(path + ", from " + table.variable().sourceName());
    String resource =
        kernel.given().alone().syscalls().stream()
            .filter(call -> opens(call, path))
            .flatMap(call -> file.common(call.result()).stream())
            .findFirst()
            .orElseGet(() -> file.resource("fd_" + name, "[fd]"));
    boolean isNew = kernel.leads().isNew(table.variable().sourceName());
    TypeShape flags = TypeShape.Scalar.oneOf("open_flags", Integer.BYTES, OPEN_FLAGS);
    InferredCall open =
        file.open(name, resource, isNew ? new TypeShape.Glob(paths) : path(paths), flags, isNew);
    Consumer<SeedText> opening = seed -> seed.add(open);
    if (!table.is("tty_ldisc_ops")) {
      return new OpenFile(kernel, file, table, name, resource, opening, described);
    }
    String discipline = table.field("name").string();
    InferredCall choose =
        file.call(
            "ioctl",
            "TIOCSETD_" + discipline,
            "",
            new Part("fd", new TypeShape.Handle(resource, false)),
            new Part("command", TypeShape.constant(TIOCSETD)),
            new Part(
                "argument",
                new TypeShape.Reference(
                    "in", new TypeShape.Constant(Integer.BYTES, table.field("num").number()))));
    return new OpenFile(
        kernel,
        file,
        table,
        discipline,
        resource,
        opening.andThen(seed -> seed.add(choose)),
        described);
  }

  /** A plain path lets the machine check tell that a kernel has lost the node. */
  private static TypeShape path(List<String> paths) {
    return paths.size() == 1 && !paths.getFirst().contains("*")
        ? new TypeShape.Strings("path", paths, 0, true)
        : new TypeShape.Glob(paths);
  }

  /** A file of procfs or the like, one that a system call returns, or one of a file system. */
  private static OpenFile withoutNode(
      PatchedKernel kernel, SyzlangFile file, Table table, FilePaths paths, Set<Symbol> described) {
    List<String> virtual = paths.ofVirtualFile(table.variable());
    if (!virtual.isEmpty()) {
      return node(kernel, file, table, virtual, described);
    }
    String name = table.variable().sourceName();
    file.heading("Files with " + name);
    Optional<Syscall> creator =
        kernel.unitOf(table.variable()).map(kernel.units()::of).stream()
            .flatMap(unit -> unit.calls(macro -> macro.startsWith("SYSCALL_DEFINE")).stream())
            .flatMap(definition -> definition.arguments().stream().limit(1))
            .flatMap(first ->
                first instanceof CExpression.Name(String call)
                    ? kernel.given().alone().syscall(call).stream()
                    : Stream.empty())
            .filter(call -> call.result() != null)
            .findFirst();
    String resource = creator.flatMap(call -> file.common(call.result())).orElse("fd");
    Consumer<SeedText> opening =
        seed ->
            creator.ifPresentOrElse(
                call ->
                    seed.add(
                        PlainFiles.given(
                            call.name(),
                            resource,
                            call.args().stream().map(any -> "nil").toArray(String[]::new))),
                () -> PlainFiles.open(seed, resource));
    return new OpenFile(kernel, file, table, name, resource, opening, described);
  }

  private static boolean opens(Syscall call, String path) {
    String node = path.replace("**/", "").replace(FilePaths.NUMBER, "#") + "\0";
    return call.args().stream()
        .anyMatch(argument ->
            argument.type() instanceof PointerType pointer
                && pointer.element() instanceof BufferType buffer
                && buffer.values().contains(node));
  }
}
