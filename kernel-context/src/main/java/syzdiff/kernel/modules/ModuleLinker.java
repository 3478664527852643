package syzdiff.kernel.modules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import syzdiff.executor.guest.Initramfs;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.LinkedModules;
import syzdiff.patchfocus.binary.ModuleFile;
import syzdiff.patchfocus.binary.Section;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.prog.error.UserException;

/**
 * Links modules at addresses after the end of vmlinux, where the analysis can take them for more of
 * it. The guest loads them elsewhere, and its agent translates; see agent/modules.c.
 */
final class ModuleLinker {
  /** So coarse that a module seldom has other addresses in base than in the patched kernel. */
  private static final long ALIGNMENT = 1 << 20;

  private final KernelBinary kernel;
  private final LinkedModules output;
  private final List<KernelBinary> linked = new ArrayList<>();
  private final Map<String, byte[]> guestFiles = new TreeMap<>();

  private ModuleLinker(KernelBinary kernel, LinkedModules output) {
    this.kernel = kernel;
    this.output = output;
  }

  /**
   * @param modules by name, each after those that it depends on
   */
  static void link(Path vmlinux, SequencedMap<String, Path> modules, LinkedModules output)
      throws IOException, InterruptedException {
    ModuleLinker linker = new ModuleLinker(KernelBinary.open(vmlinux), output);
    Files.createDirectories(output.folder());
    for (Map.Entry<String, Path> module : modules.entrySet()) {
      linker.add(module.getKey(), module.getValue());
    }
    Files.write(output.order(), modules.keySet());
    linker.guestFiles.put("order", Files.readAllBytes(output.order()));
    Initramfs.writeFolder(output.archive(), "modules", linker.guestFiles);
  }

  private void add(String name, Path file) throws IOException, InterruptedException {
    Path script = Files.writeString(output.folder().resolve(name + ".ld"), script(file));
    // A symbol that nothing exports is for the guest's kernel to complain of, unless it is weak.
    run(
        file,
        "ld",
        "--unresolved-symbols=ignore-all",
        "-T",
        script,
        "-o",
        output.linked(name),
        file);
    linked.add(KernelBinary.open(output.linked(name)));
    Files.createSymbolicLink(output.original(name), file);

    Path stripped = output.folder().resolve(name + ".stripped");
    run(file, "objcopy", "--strip-debug", file, stripped);
    guestFiles.put(name + ".ko", Files.readAllBytes(stripped));
    Files.delete(stripped);
    guestFiles.put(name + ".code", codeSections(linked.getLast()).getBytes(UTF_8));
  }

  /** Each section stays whole and keeps its name, as it does when the kernel loads it. */
  private String script(Path file) {
    ModuleFile module = ModuleFile.open(file);
    StringBuilder script = new StringBuilder();
    for (String name : module.imports()) {
      exported(name)
          .ifPresent(symbol -> script.append("\"%s\" = %#x;\n".formatted(name, symbol.address())));
    }
    script.append("SECTIONS {\n. = %#x;\n".formatted(nextAddress()));
    module.sections().stream()
        .map(Section::name)
        .distinct()
        .forEach(name -> script.append("%1$s : { *(\"%1$s\") }\n".formatted(name)));
    return script.append("}\n").toString();
  }

  private Optional<Symbol> exported(String name) {
    return linked.stream()
        .filter(module -> module.symbols().named("__ksymtab_" + name).isPresent())
        .findFirst()
        .orElse(kernel)
        .symbols()
        .named(name);
  }

  private long nextAddress() {
    long end =
        (linked.isEmpty() ? kernel : linked.getLast())
            .image().sections().stream()
                .filter(section -> section.address() != 0)
                .map(section -> section.address() + section.size())
                .max(Long::compareUnsigned)
                .orElseThrow();
    return (end + 2 * ALIGNMENT) & -ALIGNMENT;
  }

  private static String codeSections(KernelBinary module) {
    return module.image().sections().stream()
        .filter(section -> section.isCode() && !section.isBootOnly() && section.size() > 0)
        .map(section -> "%s %x %x\n".formatted(section.name(), section.address(), section.size()))
        .collect(joining());
  }

  private static void run(Path module, String tool, Object... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(tool));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    Process process;
    try {
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UserException("modules need " + tool + ". Install binutils.", e);
    }
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new UserException(
          "%s cannot process %s: %s"
              .formatted(tool, module, said.lines().limit(3).collect(joining("; "))));
    }
  }
}
