package syzdiff.describe.kernel;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CExpression.Invocation;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.api.Internal;

/**
 * Finds where the files of a table of operations appear in the guest. A path may be a pattern:
 * {@code *} stands for a part of a name, and {@code **} for any number of directories.
 */
@Internal
public final class FilePaths {
  public static final String PSEUDO_TERMINAL = "/dev/ptmx";

  /** The pattern for a number in a name. */
  public static final String NUMBER = "[0-9]*";

  private static final Pattern CONVERSION = Pattern.compile("%[-0-9.]*l*[a-z]");

  /** Its last part must have some name, or it would match any file. */
  private static final Pattern PLAIN_PATH = Pattern.compile("[\\w.*%/-]*/(%s)?[\\w.-][\\w.%-]*");

  private static final Pattern NAMES_DEVICE =
      Pattern.compile("device_create(_with_groups)?|dev_set_name|_*register_chrdev");

  /** From the start of a function's name to the file system in which it makes a file. */
  private static final Map<String, String> ROOTS =
      Map.of(
          "debugfs_create", "/sys/kernel/debug/**/",
          "proc_create_net", "/proc/self/net/**/",
          "proc_create", "/proc/**/",
          "trace_create", "/sys/kernel/debug/tracing/**/",
          "tracefs_create", "/sys/kernel/debug/tracing/**/",
          "securityfs_create", "/sys/kernel/security/**/");

  private final PatchedKernel kernel;

  public FilePaths(PatchedKernel kernel) {
    this.kernel = kernel;
  }

  /** The nodes in /dev of a character or a block device. */
  public List<String> ofDevice(Table table) {
    if (table.variable().name().equals("tty_fops")) {
      return List.of(PSEUDO_TERMINAL); // Its other nodes are the console, or need a session.
    }
    List<String> names = new ArrayList<>();
    for (Table holder : kernel.tables().holders(table.value().address(), 0)) {
      if (holder.is("miscdevice", "memdev")) {
        String node = holder.field("nodename").string();
        names.add(node.isEmpty() ? holder.field("name").string() : node);
      }
    }
    if (names.isEmpty()) {
      users(table.variable()).forEach(unit -> names.addAll(deviceNames(unit, table)));
    }
    return paths(names.stream().map(name -> (name.contains("%") ? "/dev/**/" : "/dev/") + name));
  }

  /** The files in procfs, debugfs and the like that are made with a table or a function. */
  public List<String> ofVirtualFile(Symbol operations) {
    List<String> paths = new ArrayList<>();
    CExpression name = new CExpression.Name(operations.sourceName());
    for (CUnit unit : users(operations)) {
      for (Invocation call : unit.calls(callee -> root(callee).isPresent())) {
        if (call.parts().anyMatch(name::equals)) {
          unit.text(call.arguments().getFirst())
              .ifPresent(file -> paths.add(root(call.name()).orElseThrow() + file));
        }
      }
    }
    for (Table holder : kernel.tables().holders(operations.address(), 0)) {
      if (holder.is("pid_entry")) {
        paths.add("/proc/self/**/" + holder.field("name").string());
      }
    }
    return paths(paths.stream());
  }

  /** The unit that defines a symbol and, for a global one, those beside it that name it. */
  private List<CUnit> users(Symbol symbol) {
    List<CUnit> units = new ArrayList<>();
    kernel.unitOf(symbol).map(kernel.units()::of).ifPresent(units::add);
    if (symbol.file().isEmpty() && !units.isEmpty()) {
      String own = units.getFirst().path();
      String folder = own.substring(0, own.lastIndexOf('/') + 1);
      kernel.binary().debugInfo().units().stream()
          .filter(unit -> unit.path().startsWith(folder) && !unit.path().equals(own))
          .filter(unit -> unit.path().indexOf('/', folder.length()) < 0)
          .filter(unit -> kernel.source().text(unit.path()).contains("&" + symbol.name()))
          .limit(2)
          .forEach(unit -> units.add(kernel.units().of(kernel.types().of(unit))));
    }
    return units;
  }

  /** A driver that registers at run time names its nodes in a call, or in a format for one. */
  private static List<String> deviceNames(CUnit unit, Table table) {
    CExpression name = new CExpression.Name(table.variable().sourceName());
    List<Invocation> naming;
    if (table.is("block_device_operations")) {
      naming =
          unit.calls(callee -> callee.endsWith("printf") || callee.endsWith("cpy")).stream()
              .filter(call -> call.parts().anyMatch(FilePaths::isDiskName))
              .toList();
    } else if (unit
        .calls(callee -> callee.equals("cdev_init") || callee.endsWith("register_chrdev"))
        .stream()
        .anyMatch(call -> call.parts().anyMatch(name::equals))) {
      naming = unit.calls(NAMES_DEVICE.asMatchPredicate());
    } else {
      return unit.mentions("misc_register")
              && unit.storesAddress("fops", table.variable().sourceName())
          ? unit.textsStoredIn("name")
          : List.of();
    }
    // The name of a major number is only a guess at that of its nodes.
    return naming.stream()
        .sorted(Comparator.comparing(call -> call.name().endsWith("chrdev")))
        .flatMap(call ->
            call.arguments().stream()
                .flatMap(argument -> unit.text(argument).stream())
                .reduce((format, word) -> format.replaceFirst("%s", Matcher.quoteReplacement(word)))
                .stream()
                .map(text -> call.name().endsWith("chrdev") ? text + "%d" : text))
        .toList();
  }

  private static boolean isDiskName(CExpression part) {
    return part instanceof CExpression.Access access && access.member().equals("disk_name");
  }

  private static Optional<String> root(String function) {
    return ROOTS.keySet().stream()
        .filter(function::startsWith)
        .max(Comparator.comparingInt(String::length))
        .map(ROOTS::get);
  }

  private static List<String> paths(Stream<String> formats) {
    return formats
        .filter(format -> PLAIN_PATH.matcher(format).matches())
        .map(format ->
            CONVERSION
                .matcher(format)
                .replaceAll(each -> each.group().endsWith("s") ? "*" : NUMBER))
        .distinct()
        .toList();
  }
}
