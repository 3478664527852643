package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Confines commands that a patch controls, with bubblewrap: no network, no home folders, and one
 * writable folder. Where bubblewrap is missing or forbidden, commands run as they are.
 */
final class BuildSandbox {
  private static final Logger LOG = LoggerFactory.getLogger(BuildSandbox.class);

  /** Where secrets, and the sockets of other services, usually are. */
  private static final List<String> HIDDEN = List.of("/home", "/root", "/run", "/tmp", "/var/tmp");

  /** Ubuntu sets it to 1, which takes all rights from a user namespace of an unlisted program. */
  private static final Path APPARMOR_SWITCH =
      Path.of("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");

  private final List<String> prefix;

  private BuildSandbox(List<String> prefix) {
    this.prefix = prefix;
  }

  static BuildSandbox probe(BuildTools compiler) throws IOException, InterruptedException {
    List<String> prefix =
        new ArrayList<>(
            List.of(
                "bwrap",
                "--unshare-all",
                "--die-with-parent",
                "--new-session",
                "--cap-drop",
                "ALL",
                "--ro-bind",
                "/",
                "/",
                "--dev",
                "/dev",
                "--proc",
                "/proc"));
    for (String folder : HIDDEN) {
      if (Files.isDirectory(Path.of(folder))) {
        prefix.addAll(List.of("--tmpfs", Path.of(folder).toRealPath().toString()));
      }
    }
    for (Path folder : toolFolders(compiler)) {
      prefix.addAll(List.of("--ro-bind-try", folder.toString(), folder.toString()));
    }
    List<String> trial = new ArrayList<>(prefix);
    trial.addAll(List.of(compiler.program(), "--version"));
    Command.Outcome outcome = Command.run(trial, line -> {});
    if (outcome.succeeded()) {
      return new BuildSandbox(prefix);
    }
    if (SandboxRequirement.isSet()) {
      throw SandboxRequirement.unmet(outcome.output().strip());
    }
    LOG.warn(
        "The kernel build is not sandboxed, so a patch's Makefiles run with your rights. It needs"
            + " the Debian package bubblewrap, and user namespaces: {}{}",
        outcome.output().strip(),
        appArmorAdvice());
    return new BuildSandbox(List.of());
  }

  /** Empty unless AppArmor is what keeps bubblewrap from working. */
  static String appArmorAdvice() {
    return appArmorAdvice(APPARMOR_SWITCH);
  }

  static String appArmorAdvice(Path setting) {
    try {
      if (!Files.readAllLines(setting).equals(List.of("1"))) {
        return "";
      }
    } catch (IOException noAppArmor) {
      return "";
    }
    return """

    AppArmor restricts user namespaces on this host. To let bubblewrap use them, run:
      echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap
      sudo apparmor_parser -r /etc/apparmor.d/bwrap\
    """;
  }

  /** Tools may be installed in a hidden folder; a compiler also needs what is beside its bin. */
  private static List<Path> toolFolders(BuildTools compiler) throws IOException {
    List<Path> path = Toolchain.searchPath();
    Path program = Toolchain.find(compiler.program(), path).orElseThrow().toRealPath();
    Path installation = program.resolve("../..").normalize();
    Path home = Path.of(System.getProperty("user.home"));
    return Stream.concat(path.stream(), Stream.of(installation))
        .filter(folder -> HIDDEN.stream().anyMatch(hidden -> folder.startsWith(hidden)))
        .filter(folder -> !HIDDEN.contains(folder.toString()) && !home.startsWith(folder))
        .toList();
  }

  /** The same, with one more folder that every command may write. */
  BuildSandbox sharing(Path folder) {
    List<String> bind = List.of("--bind", folder.toString(), folder.toString());
    return prefix.isEmpty()
        ? this
        : new BuildSandbox(Stream.concat(prefix.stream(), bind.stream()).toList());
  }

  List<String> confine(List<String> command, Path readable, Path writable) {
    if (prefix.isEmpty()) {
      return command;
    }
    List<String> confined = new ArrayList<>(prefix);
    confined.addAll(List.of("--ro-bind", readable.toString(), readable.toString()));
    confined.addAll(List.of("--bind", writable.toString(), writable.toString()));
    confined.addAll(command);
    return confined;
  }
}
