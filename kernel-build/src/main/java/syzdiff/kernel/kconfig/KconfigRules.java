package syzdiff.kernel.kconfig;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.kernel.kconfig.KconfigReader.Means;
import syzdiff.kernel.kconfig.KconfigReader.Way;

/**
 * Proposes the options to set so that a wanted one is on. It never turns one off. A proposal is a
 * guess, which only {@code make olddefconfig} can confirm.
 */
public final class KconfigRules {
  /** They satisfy many dependencies, but give a kernel that is unfit to run or to compare. */
  private static final Set<String> NEVER = Set.of("COMPILE_TEST", "BROKEN", "PREEMPT_RT");

  /** The search is exponential at worst. The kernel's real options need far fewer steps. */
  private static final int MAX_STEPS = 200_000;

  /** The longest chain of options that is followed. */
  private static final int MAX_CHAIN = 16;

  private final ListMultimap<String, Way> ways;

  private KconfigRules(ListMultimap<String, Way> ways) {
    this.ways = ways;
  }

  public static KconfigRules of(Path tree) throws IOException {
    return new KconfigRules(KconfigReader.read(tree));
  }

  /**
   * The options to set to y, dependencies first; nothing if no way is known.
   *
   * @param current a whole config, as Kconfig wrote it
   */
  public Optional<Set<String>> toEnable(String option, KernelConfiguration current) {
    return new Search(current).enable(option, Set.of());
  }

  /** Each method takes the options chosen so far, and returns them with its own. */
  private final class Search {
    private final KernelConfiguration current;
    private final Set<String> chain = new HashSet<>();
    private int steps;

    Search(KernelConfiguration current) {
      this.current = current;
    }

    Optional<Set<String>> enable(String option, Set<String> chosen) {
      if (current.isBuiltIn(option) || chosen.contains(option)) {
        return Optional.of(chosen);
      }
      if (NEVER.contains(option) || chain.size() >= MAX_CHAIN || !chain.add(option)) {
        return Optional.empty();
      }
      Optional<Set<String>> found = Optional.empty();
      for (Means means : Means.values()) {
        List<Condition> conditions =
            ways.get(option).stream()
                .filter(way -> way.means() == means)
                .map(Way::condition)
                .toList();
        found = found.or(() -> cheapest(conditions, chosen));
      }
      chain.remove(option);
      return found.map(set -> ImmutableSet.<String>builder().addAll(set).add(option).build());
    }

    private Optional<Set<String>> satisfy(Condition condition, Set<String> chosen) {
      if (++steps > MAX_STEPS) {
        return Optional.empty();
      }
      return switch (condition) {
        case Condition.On(String option) -> enable(option, chosen);
        case Condition.Off(String option) ->
            Optional.of(chosen).filter(set -> !set.contains(option) && !current.isBuiltIn(option));
        case Condition.Any(List<Condition> parts) -> cheapest(parts, chosen);
        case Condition.All(List<Condition> parts) -> {
          Optional<Set<String>> all = Optional.of(chosen);
          for (Condition part : parts) {
            all = all.flatMap(set -> satisfy(part, set));
          }
          yield all;
        }
      };
    }

    private Optional<Set<String>> cheapest(List<Condition> alternatives, Set<String> chosen) {
      if (alternatives.stream().anyMatch(alternative -> holds(alternative, chosen))) {
        return Optional.of(chosen);
      }
      return alternatives.stream()
          .flatMap(alternative -> satisfy(alternative, chosen).stream())
          .min(Comparator.comparingInt(Set::size));
    }

    private boolean holds(Condition condition, Set<String> chosen) {
      return switch (condition) {
        case Condition.On(String option) -> current.isBuiltIn(option) || chosen.contains(option);
        case Condition.Off(String option) -> !current.isBuiltIn(option) && !chosen.contains(option);
        case Condition.Any(List<Condition> parts) -> parts.stream().anyMatch(p -> holds(p, chosen));
        case Condition.All(List<Condition> parts) -> parts.stream().allMatch(p -> holds(p, chosen));
      };
    }
  }
}
