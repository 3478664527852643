package syzdiff.kernel.hooks;

import com.google.common.base.Splitter;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sorts the kernel's source files by what they have to do with a patch. */
final class Nearness {
  /** Runs for every program, whatever the program is about. */
  private static final Pattern CORE =
      Pattern.compile(
          "(kernel/(?!bpf/|events/)|mm/|arch/|lib/|security/|init/|fs/(proc|kernfs|sysfs)/"
              + "|drivers/(base|virtio|char|pci|acpi)/).*|fs/[^/]*");

  /** Of that, the helpers that work on their callers' objects, where the callers' bugs show. */
  private static final Pattern HELPERS =
      Pattern.compile(
          "lib/(?!maple_tree|radix-tree|xarray|idr|vsprintf|find_bit|crypto/).*"
              + "|kernel/(locking/|workqueue|time/(hr)?timer\\.c).*");

  /** Code that touches only its own data, at a great rate. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "kernel/(locking/lockdep|stacktrace|extable|context_tracking|rcu/update"
              + "|trace/trace_preemptirq|time/(timekeeping|tick-.*|clockevents|ntp))\\.c"
              + "|arch/x86/kernel/(unwind_.*|stacktrace|dumpstack.*|hpet|apic/.*)\\.c"
              + "|lib/stackdepot\\.c");

  /** From the nearest to the farthest. */
  enum Part {
    /** The changed files, and the functions on the way to the change. */
    AIMED,
    /** The subsystems of the changed files. */
    NEAR,
    /** Runs only for programs that use it, so trimming it would gain little. */
    OTHER_SUBSYSTEM,
    CORE_HELPER,
    CORE,
    BOOKKEEPING
  }

  private final Set<String> changed;
  private final Set<String> subsystems;

  /** A header or a build file may change code anywhere. */
  private final boolean anywhere;

  Nearness(Collection<String> changedFiles) {
    changed = Set.copyOf(changedFiles);
    subsystems = changed.stream().map(Nearness::subsystem).collect(Collectors.toSet());
    anywhere = changed.stream().anyMatch(file -> file.matches("(arch/x86/)?include/.*|Makefile"));
  }

  /** Whether the changed files alone do not tell where the changed code is. */
  boolean anywhere() {
    return anywhere;
  }

  Part of(String file) {
    if (changed.contains(file)) {
      return Part.AIMED;
    } else if (BOOKKEEPING.matcher(file).matches()) {
      return Part.BOOKKEEPING;
    } else if (subsystems.contains(subsystem(file))) {
      return Part.NEAR;
    } else if (!CORE.matcher(file).matches() || file.equals("lib/nlattr.c")) {
      return Part.OTHER_SUBSYSTEM;
    }
    return HELPERS.matcher(file).matches() ? Part.CORE_HELPER : Part.CORE;
  }

  /** The top folder. In kernel/ and drivers/, the folders have little to do with each other. */
  private static String subsystem(String file) {
    List<String> names = Splitter.on('/').splitToList(file);
    boolean divided = names.size() > 2 && Set.of("kernel", "drivers").contains(names.getFirst());
    return String.join("/", names.subList(0, divided ? 2 : 1));
  }
}
