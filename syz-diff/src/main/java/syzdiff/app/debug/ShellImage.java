package syzdiff.app.debug;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import syzdiff.app.saved.SavedRun;
import syzdiff.app.single.GuestBinary;
import syzdiff.executor.csource.CReproducer;
import syzdiff.executor.guest.Initramfs;
import syzdiff.executor.request.ReproOptions;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.vm.Executables;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Reproducer;
import syzdiff.repro.lab.Recipe;

/** The files of a guest that has a shell, with the reproducer and the user's files in /root. */
final class ShellImage {
  /** This needs no CONFIG_BINFMT_SCRIPT. The kernel passes what follows the dashes to init. */
  static final String INIT = "rdinit=/bin/busybox -- sh /init";

  private final Map<String, byte[]> files = new TreeMap<>();

  ShellImage() throws IOException {
    files.put("bin/busybox", busybox());
    files.put("init", Resources.toByteArray(Resources.getResource(ShellImage.class, "init.sh")));
  }

  private static byte[] busybox() {
    String need =
        "the guest's shell is this host's BusyBox, statically linked. On Debian: apt-get install busybox-static";
    Path program = Executables.find("busybox").orElseThrow(() -> new UserException(need));
    try {
      return GuestBinary.read(program).bytes();
    } catch (UserException dynamic) {
      throw new UserException(need, dynamic);
    }
  }

  /** Adds {@code ./repro}, and says whether the finding has a reproducer to make it from. */
  boolean addReproducer(SavedRun run, Finding finding, KernelConfig config)
      throws InterruptedException {
    Optional<String> source = run.file(finding, "repro.c");
    Reproducer reproducer = finding.reproducer();
    if (source.isPresent()) {
      compile("repro", source.get());
    } else if (reproducer != null) {
      // A reproducer of several programs has no repro.c.
      Recipe recipe = Recipe.of(Descriptions.load(config.descriptions()), reproducer);
      ReproOptions once = recipe.reproOptions(config.environment()).withRepeat(false);
      List<String> commands = new ArrayList<>();
      for (Program program : recipe.programs()) {
        String name = "repro-" + (commands.size() + 1);
        compile(name, CReproducer.source(program, once, config.environment()));
        commands.add("/root/" + name);
      }
      String script = String.join("; ", commands);
      files.put(
          "root/repro",
          ((recipe.repeats() ? "while :; do " + script + "; done" : script) + "\n")
              .getBytes(UTF_8));
    }
    return files.containsKey("root/repro");
  }

  private void compile(String name, String source) throws InterruptedException {
    files.put("root/" + name + ".c", source.getBytes(UTF_8));
    try {
      files.put("root/" + name, CReproducer.compile(source));
    } catch (IOException e) {
      throw new UserException("cannot build the reproducer: " + e.getMessage(), e);
    }
  }

  void copy(Path file) {
    try {
      files.put("root/" + file.getFileName(), Files.readAllBytes(file));
    } catch (IOException e) {
      throw new UserException("-copy names %s, which is no readable file".formatted(file), e);
    }
  }

  void write(Path initramfs) throws IOException {
    Initramfs.write(initramfs, files);
  }
}
