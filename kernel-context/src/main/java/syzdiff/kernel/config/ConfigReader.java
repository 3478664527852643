package syzdiff.kernel.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import syzdiff.executor.guest.Environment;
import syzdiff.executor.guest.Sandbox;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;

/** Reads configs. A wrong one gets a single {@link UserException} that lists every mistake. */
public final class ConfigReader {
  /** syzkaller's keys for its dashboard, hub, mail and other jobs that are not this one. */
  private static final String[] WITHOUT_EFFECT =
      """
      name tag snapshot raw_cover run_fsck android_split_build dashboard_only_repro memory_dump
      strace_bin strace_bin_on_target execprog_bin_on_target executor_bin_on_target sandbox_arg
      workdir_template module_obj kernel_build_src kernel_subsystem email_addrs asset_storage
      hub_client hub_addr hub_key hub_domain max_crash_logs
      dashboard_client dashboard_addr dashboard_key dashboard_user_agent
      """
          .split("\\s+");

  private ConfigReader() {}

  public static KernelConfig read(Path file) {
    return read(file, ConfigText.read(file));
  }

  /** Reads a config that was assembled in memory, as if it stood in the given file. */
  public static KernelConfig of(Path file, Map<String, ?> keys) {
    return read(file, new ObjectMapper().valueToTree(keys));
  }

  static KernelConfig read(Path file, JsonNode tree) {
    Path absolute = file.toAbsolutePath().normalize();
    Section root = new Section(tree, absolute.resolveSibling(""));
    Section experimental = root.section("experimental");
    root.choice("target", "linux/amd64", "linux/amd64", "linux/amd64/amd64");
    root.ignore(WITHOUT_EFFECT);
    experimental.ignore("reset_acc_state", "enable_kfuzztest");
    if (!root.has("kernel_obj")) {
      root.problem("kernel_obj", "missing; name the kernel's build directory, which has vmlinux");
    }
    Path obj = root.existingPath("kernel_obj").orElse(absolute);
    VmConfig vm = VmKeys.read(root, obj);
    KernelConfig config =
        new KernelConfig(
            file,
            root.path("workdir").orElseGet(() -> workdirBeside(absolute)),
            obj,
            root.existingPath("kernel_src").orElseGet(() -> sourceOf(obj)),
            root.address("http"),
            descriptions(root, experimental),
            new CallPatterns(
                root.texts("enable_syscalls"),
                root.texts("disable_syscalls"),
                root.texts("no_mutate_syscalls")),
            FocusKeys.read(root, experimental),
            new CrashFilters(
                root.regexes("suppressions"), root.regexes("ignores"), root.regexes("interests")),
            environment(root, experimental, vm),
            vm,
            root.integer("fuzzing_vms", 0, 0, vm.count()),
            root.flag("preserve_corpus", true),
            root.flag("reproduce", true),
            notices(file, root.ignored()));
    root.rejectOtherKeys();
    experimental.rejectOtherKeys();
    List<String> problems = root.problems().stream().distinct().toList();
    if (!problems.isEmpty()) {
      String separator = problems.size() == 1 ? " " : "\n  ";
      throw new UserException(file + ":" + separator + String.join(separator, problems));
    }
    return config;
  }

  private static Path workdirBeside(Path file) {
    String stem = com.google.common.io.Files.getNameWithoutExtension(file.toString());
    return file.resolveSibling(stem + "-workdir");
  }

  /** A build made with {@code O=} links to its tree as {@code source}. */
  private static Path sourceOf(Path obj) {
    Path link = obj.resolve("source");
    try {
      return link.toRealPath();
    } catch (IOException e) {
      return obj;
    }
  }

  private static DescriptionSet descriptions(Section root, Section experimental) {
    String mode = experimental.choice("descriptions_mode", "manual", "manual", "auto", "any");
    return new DescriptionSet(
        root.existingPath("syzkaller").orElse(null),
        DescriptionSet.Mode.valueOf(mode.toUpperCase(Locale.ROOT)),
        root.existingPaths("descriptions"));
  }

  private static Environment environment(Section root, Section experimental, VmConfig vm) {
    String sandbox = root.choice("sandbox", "none", "none", "setuid", "namespace");
    int cpus = vm instanceof VmConfig.Qemu qemu ? qemu.cpus() : 1;
    return new Environment(
        Sandbox.valueOf(sandbox.toUpperCase(Locale.ROOT)),
        root.integer("procs", Math.min(cpus, 32), 1, 32),
        root.flag("cover", true),
        experimental.flag("cover_edges", true),
        experimental.flag("remote_cover", true),
        1);
  }

  private static List<String> notices(Path file, List<String> ignored) {
    return ignored.isEmpty()
        ? List.of()
        : List.of(file + ": these keys have no effect in syz-diff: " + String.join(", ", ignored));
  }
}
