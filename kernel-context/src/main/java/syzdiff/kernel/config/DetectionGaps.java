package syzdiff.kernel.config;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import syzdiff.kernel.crash.CrashFilters;

/** Finds the ways in which base is worse placed than the patched kernel to show an old bug. */
final class DetectionGaps {
  private static final int OPTIONS_SHOWN = 6;

  /**
   * Options that report bugs, or that bring about the faults and schedules that show them. A
   * subsystem's own options are left out: a patch may add those.
   */
  private static final Pattern DETECTOR =
      Pattern.compile(
          "BUG|BUG_ON_DATA_CORRUPTION|KASAN(_STACK|_VMALLOC)?|KMSAN|KCSAN|KFENCE"
              + "|UBSAN(_(BOUNDS|SHIFT|DIV_ZERO|BOOL|ENUM|ALIGNMENT|UNREACHABLE|SIGNED_WRAP|SANITIZE_ALL))?"
              + "|LOCKDEP|PROVE_(LOCKING|RCU|RCU_LIST|RAW_LOCK_NESTING)"
              + "|DEBUG_(ATOMIC_SLEEP|LIST|PLIST|SG|NOTIFIERS|CREDENTIALS|KMEMLEAK|OBJECTS\\w*|VM\\w*"
              + "|VIRTUAL|PAGEALLOC|PREEMPT|SPINLOCK|MUTEXES|RT_MUTEXES|RWSEMS|LOCK_ALLOC|NET|SLAB"
              + "|IRQFLAGS|MAPLE_TREE|KOBJECT_RELEASE|PER_CPU_MAPS)"
              + "|SLUB_DEBUG_ON|SLUB_RCU_DEBUG|PAGE_POISONING|PAGE_TABLE_CHECK|DMA_API_DEBUG|LIST_HARDENED"
              + "|FORTIFY_SOURCE|HARDENED_USERCOPY|STACKPROTECTOR(_STRONG)?|SCHED_STACK_END_CHECK"
              + "|REFCOUNT_FULL|NET_(DEV|NS)_REFCNT_TRACKER|CFI_CLANG"
              + "|DETECT_HUNG_TASK|(SOFT|HARD)LOCKUP_DETECTOR|WQ_WATCHDOG"
              + "|FAULT_INJECTION(_USERCOPY)?|FAILSLAB|FAIL_(PAGE_ALLOC|FUTEX|MAKE_REQUEST)"
              + "|SMP|PREEMPTION|PREEMPT(_RT)?");

  /** Words of the kernel's command line that switch a detector or a kind of scheduling. */
  private static final Pattern DETECTOR_PARAMETER =
      Pattern.compile(
          "(kasan|kmsan|kcsan|kfence|kmemleak|sl[au]b_debug|debug_|no_debug|page_poison|init_on_"
              + "|hardened_usercopy|lockdep|hung_task|sysctl\\.kernel\\.|rcupdate\\.rcu_cpu_stall"
              + "|no(softlockup|watchdog|smp)|watchdog_thresh|preempt=|threadirqs|maxcpus|nr_cpus"
              + "|quiet|loglevel).*");

  private final List<String> gaps = new ArrayList<>();

  private DetectionGaps() {}

  static List<String> between(KernelConfig base, KernelConfig patched) {
    DetectionGaps found = new DetectionGaps();
    found.compare(BuildOptions.read(base.kernelObj()), BuildOptions.read(patched.kernelObj()));
    found.compare(base.vm(), patched.vm());
    found.compare(base.crashFilters(), patched.crashFilters());
    found.differ(
        "sandbox",
        base.environment().sandbox().name().toLowerCase(Locale.ROOT),
        patched.environment().sandbox().name().toLowerCase(Locale.ROOT));
    return List.copyOf(found.gaps);
  }

  private void compare(BuildOptions base, BuildOptions patched) {
    List<String> extra =
        patched.values().keySet().stream()
            .filter(option -> DETECTOR.matcher(option).matches())
            .filter(option -> patched.has(option) && base.lacks(option))
            .sorted()
            .map(option -> "CONFIG_" + option)
            .toList();
    if (!extra.isEmpty()) {
      gaps.add(
          "only the patched kernel has "
              + extra.stream().limit(OPTIONS_SHOWN).collect(Collectors.joining(", "))
              + (extra.size() > OPTIONS_SHOWN ? ", ..." : ""));
    }
    String compilerCheck = "CC_HAS_KASAN_MEMINTRINSIC_PREFIX";
    if (base.has("KASAN")
        && patched.has("KASAN")
        && patched.has(compilerCheck)
        && base.lacks(compilerCheck)) {
      gaps.add("only the patched kernel's compiler lets KASAN check memcpy");
    }
  }

  private void compare(VmConfig base, VmConfig patched) {
    differ("type", base.type(), patched.type());
    if (base instanceof VmConfig.Qemu a && patched instanceof VmConfig.Qemu b) {
      differ("vm.cpu", a.cpus(), b.cpus());
      // Less memory shows failing allocations, and more lets larger ones through.
      differ("vm.mem", a.memoryMib(), b.memoryMib());
      // These choose the accelerator, the CPU and the devices.
      differ("vm.qemu_args", a.arguments(), b.arguments());
      differ("the detectors on vm.cmdline", parameters(a), parameters(b));
    }
    if (base instanceof VmConfig.External a
        && a.consoles().isEmpty()
        && !(patched instanceof VmConfig.External b && b.consoles().isEmpty())) {
      gaps.add("base's console is not read (see vm.consoles)");
    }
  }

  private void compare(CrashFilters base, CrashFilters patched) {
    if (!patched.suppressions().containsAll(base.suppressions())) {
      gaps.add("base has suppressions that the patched kernel lacks");
    }
    if (!patched.ignores().containsAll(base.ignores())) {
      gaps.add("base has ignores that the patched kernel lacks");
    }
    if (!base.interests().isEmpty()
        && (patched.interests().isEmpty() || !base.interests().containsAll(patched.interests()))) {
      gaps.add("base has narrower interests than the patched kernel");
    }
  }

  private void differ(String setting, Object base, Object patched) {
    if (!Objects.equals(base, patched)) {
      gaps.add(
          "the configs differ in %s (base: %s, patched: %s)".formatted(setting, base, patched));
    }
  }

  private static Set<String> parameters(VmConfig.Qemu vm) {
    return Sets.filter(
        new TreeSet<>(List.of(vm.commandLine().split("\\s+"))),
        word -> DETECTOR_PARAMETER.matcher(word).matches());
  }
}
