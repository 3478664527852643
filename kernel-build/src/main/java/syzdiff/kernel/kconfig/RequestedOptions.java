package syzdiff.kernel.kconfig;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** Compares the options that were asked for with the .config that Kconfig made of them. */
@Internal
public record RequestedOptions(KernelConfiguration wanted) {
  private static final String DEBUG_INFO = "DEBUG_INFO";

  /** Without one of these, a review would pass a kind of bug that it was asked to look for. */
  private static final Set<String> DETECTORS =
      Set.of(
          "KASAN",
          "KMSAN",
          "KCSAN",
          "KFENCE",
          "UBSAN",
          "PROVE_LOCKING",
          "DEBUG_ATOMIC_SLEEP",
          "DEBUG_LIST",
          "DEBUG_KMEMLEAK",
          "DETECT_HUNG_TASK",
          "FAULT_INJECTION",
          "FAULT_INJECTION_DEBUG_FS",
          "FAILSLAB",
          "FAIL_PAGE_ALLOC");

  public static boolean isDetector(String option) {
    return DETECTORS.contains(option);
  }

  /** The detectors and the needs of fuzzing that were asked for, and are off. */
  public List<String> lostEssentials(KernelConfiguration outcome) {
    KernelConfiguration fuzzing = KernelConfiguration.forFuzzing();
    return wanted.options().keySet().stream()
        .filter(wanted::isBuiltIn)
        .filter(option -> isDetector(option) || fuzzing.isBuiltIn(option) || isDebugInfo(option))
        .map(option -> isDebugInfo(option) ? DEBUG_INFO : option)
        .filter(option -> !outcome.isBuiltIn(option))
        .distinct()
        .toList();
  }

  /** Whether it lacks something that no kernel version can do without. */
  public boolean isUnfit(KernelConfiguration outcome) {
    return lostEssentials(outcome).stream()
        .anyMatch(option -> isDetector(option) || option.equals(DEBUG_INFO));
  }

  /** The other options that were to be on and are off, or that a fragment set in vain. */
  public List<String> overruled(KernelConfiguration outcome) {
    KernelConfiguration fuzzing = KernelConfiguration.forFuzzing();
    return wanted.options().keySet().stream()
        .filter(option -> !fuzzing.options().containsKey(option) && !isDebugInfo(option))
        .filter(option -> isOverruled(wanted.value(option), outcome.value(option)))
        .toList();
  }

  private boolean isOverruled(String asked, String got) {
    // A kernel without modules builds them in.
    return Stream.of("y", "m").anyMatch(asked::equals)
        ? got.equals("n")
        : wanted.fragment() && !asked.equals(got);
  }

  /** Since Linux 5.18 the choice of a DWARF version turns it on. Before, it was the other way. */
  private static boolean isDebugInfo(String option) {
    return option.equals(DEBUG_INFO) || option.startsWith("DEBUG_INFO_DWARF");
  }
}
