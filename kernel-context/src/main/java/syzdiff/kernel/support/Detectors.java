package syzdiff.kernel.support;

import java.util.ArrayList;
import java.util.List;
import syzdiff.kernel.config.BuildOptions;

/** Names the kinds of bug that a kernel cannot report, so that nobody trusts it too far. */
public final class Detectors {
  private record Detector(String option, String finds) {}

  private static final List<Detector> ALL =
      List.of(
          new Detector("KASAN", "out-of-bounds accesses and use after free"),
          new Detector("KMSAN", "uninitialised memory"),
          new Detector("KCSAN", "data races"),
          new Detector("UBSAN", "undefined behaviour"),
          new Detector("PROVE_LOCKING", "locking mistakes"),
          new Detector("DEBUG_ATOMIC_SLEEP", "sleeping in atomic context"),
          new Detector("DEBUG_LIST", "list corruption"),
          new Detector("DEBUG_KMEMLEAK", "memory leaks"),
          new Detector("DETECT_HUNG_TASK", "hung tasks"),
          new Detector("FAULT_INJECTION", "bugs in error paths"));

  /** gcc 13 and clang 15 brought the option that lets KASAN check these calls on x86. */
  private static final String MEMCPY_BLIND_SPOT =
      "KASAN for memcpy, memmove and memset (needs gcc 13 or clang 15)";

  private Detectors() {}

  /** One phrase for each, such as {@code KCSAN (data races)}. */
  public static List<String> missing(BuildOptions options) {
    if (!options.known()) {
      return List.of("unknown, as kernel_obj has no .config");
    }
    List<String> missing = new ArrayList<>();
    if (hasMemcpyBlindSpot(options)) {
      missing.add(MEMCPY_BLIND_SPOT);
    }
    ALL.stream()
        .filter(detector -> options.lacks(detector.option()))
        .forEach(detector -> missing.add(detector.option() + " (" + detector.finds() + ")"));
    return List.copyOf(missing);
  }

  /** With generic entry code, Linux 6.3 and later leave these checks to the compiler. */
  public static boolean hasMemcpyBlindSpot(BuildOptions options) {
    return options.has("KASAN") && options.lacks("CC_HAS_KASAN_MEMINTRINSIC_PREFIX");
  }
}
