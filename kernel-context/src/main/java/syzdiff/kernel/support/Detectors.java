package syzdiff.kernel.support;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import syzdiff.kernel.config.BuildOptions;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.binary.Symbols;
import syzdiff.prog.api.Internal;

/** Names the kinds of bug that a kernel cannot report, so that nobody trusts it too far. */
public final class Detectors {
  private record Detector(String option, String finds) {}

  /** Results store these phrases, and later runs compare theirs with them: do not reword one. */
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

  /** One phrase for each, such as {@code KCSAN (data races)}, for Linux 6.3 or later. */
  public static List<String> missing(BuildOptions options) {
    return missing(options, hasMemcpyBlindSpot(options));
  }

  /** The same for any version, which takes the binary. It is opened only if need be. */
  @Internal
  public static List<String> missing(BuildOptions options, Supplier<KernelBinary> binary) {
    return missing(options, hasMemcpyBlindSpot(options, binary));
  }

  private static List<String> missing(BuildOptions options, boolean memcpyBlindSpot) {
    if (!options.known()) {
      return List.of("unknown, as kernel_obj has no .config");
    }
    List<String> missing = new ArrayList<>();
    if (memcpyBlindSpot) {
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

  /** Earlier versions replace memcpy with a function of KASAN's, which then calls __memcpy. */
  @Internal
  public static boolean hasMemcpyBlindSpot(BuildOptions options, Supplier<KernelBinary> binary) {
    if (!hasMemcpyBlindSpot(options)) {
      return false;
    }
    Symbols symbols = binary.get().symbols();
    return symbols
        .named("memcpy")
        .map(Symbol::address)
        .equals(symbols.named("__memcpy").map(Symbol::address));
  }
}
