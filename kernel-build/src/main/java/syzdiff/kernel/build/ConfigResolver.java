package syzdiff.kernel.build;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.kernel.kconfig.RequestedOptions;
import syzdiff.prog.error.UserException;

/**
 * Turns a requested config into a .config that has its detectors and all that fuzzing needs.
 * Kconfig drops an option whose dependencies are unmet without a word.
 */
final class ConfigResolver {
  /** tinyconfig picks the smallest allocator, which has no KASAN, kmemleak or failing slabs. */
  private static final Map<String, String> SMALL_ALLOCATORS = Map.of("SLOB", "n", "SLUB_TINY", "n");

  /**
   * @param input a whole config, to which further options can be added
   * @param outcome what Kconfig makes of it
   */
  record Resolved(KernelConfiguration input, KernelConfiguration outcome) {}

  private final Kbuild kbuild;
  private final KernelConfiguration wanted;
  private final RequestedOptions requested;

  ConfigResolver(Kbuild kbuild, KernelConfiguration wanted) {
    this.kbuild = kbuild;
    this.wanted = wanted;
    requested = new RequestedOptions(wanted);
  }

  /**
   * Writes .config.
   *
   * @throws UserException that names each essential option which cannot be had, and why
   */
  Resolved resolve() throws IOException, InterruptedException {
    Resolved now = configure(kbuild.whole(wanted));
    if (requested.lostEssentials(now.outcome()).isEmpty()) {
      return now;
    }
    if (hasUnrequestedSmallAllocator(now.outcome())) {
      now = configure(now.input().with(SMALL_ALLOCATORS).with(Map.of("SLUB", "y")));
    }
    KconfigRules rules = KconfigRules.of(kbuild.tree());
    for (String option : requested.lostEssentials(now.outcome())) {
      Set<String> more = rules.toEnable(option, now.outcome()).orElse(Set.of());
      if (!more.isEmpty() && more.stream().noneMatch(this::isRefused)) {
        now = configure(now.input().with(Maps.toMap(more, name -> "y")));
      }
    }
    KernelConfiguration outcome = now.outcome();
    List<String> lost =
        requested.lostEssentials(outcome).stream()
            // An older kernel does without some of what a newer one needs.
            .filter(option -> rules.knows(option) || RequestedOptions.isDetector(option))
            .toList();
    if (!lost.isEmpty()) {
      throw new UserException(
          lost.stream()
              .map(option ->
                  "CONFIG_%s cannot be enabled: %s."
                      .formatted(option, rules.whyOff(option, outcome)))
              .collect(Collectors.joining("\n", "", "\nPass a -kconfig that allows or omits it.")));
    }
    return now;
  }

  private Resolved configure(KernelConfiguration input) throws IOException, InterruptedException {
    return new Resolved(input, kbuild.configure(input));
  }

  private boolean hasUnrequestedSmallAllocator(KernelConfiguration outcome) {
    return SMALL_ALLOCATORS.keySet().stream().anyMatch(outcome::isBuiltIn)
        && SMALL_ALLOCATORS.keySet().stream().noneMatch(wanted::isBuiltIn)
        && !isRefused("SLUB");
  }

  /** A whole config says "not set" of all that nobody chose, but a fragment means it. */
  private boolean isRefused(String option) {
    return wanted.fragment() && "n".equals(wanted.options().get(option));
  }
}
