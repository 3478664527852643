package syzdiff.kernel.kconfig;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import syzdiff.kernel.kconfig.KconfigReader.Means;
import syzdiff.kernel.kconfig.KconfigReader.Way;
import syzdiff.prog.api.Internal;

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

  /** An option that makes most of the tree compile again counts as this many others. */
  private static final int COST_OF_A_REBUILD = 20;

  /** An option, its menu, and a library or two. */
  private static final int CHEAP = 4;

  private final ListMultimap<String, Way> ways;
  private final Set<String> inCoreHeaders;

  /** For each option, those of the core headers that it selects. */
  private final ListMultimap<String, String> coreSelections = ArrayListMultimap.create();

  private KconfigRules(ListMultimap<String, Way> ways, Set<String> inCoreHeaders) {
    this.ways = ways;
    this.inCoreHeaders = inCoreHeaders;
    inCoreHeaders.forEach(
        option -> selectors(option).forEach(by -> coreSelections.put(by, option)));
  }

  public static KconfigRules of(Path tree) throws IOException {
    return new KconfigRules(KconfigReader.read(tree), CoreHeaders.options(tree));
  }

  /**
   * The options to set to y, dependencies first; nothing if no way is known.
   *
   * @param current a whole config, as Kconfig wrote it
   */
  public Optional<Set<String>> toEnable(String option, KernelConfiguration current) {
    return new Search(current).enable(option, Set.of());
  }

  /** Whether the tree has this boolean or tristate option. */
  @Internal
  public boolean knows(String option) {
    return ways.containsKey(option);
  }

  @Internal
  public boolean hasPrompt(String option) {
    return ways.get(option).stream().anyMatch(way -> way.means() == Means.PROMPT);
  }

  /** Why an option is off in a whole config, such as "it depends on NET && !SLOB". */
  @Internal
  public String whyOff(String option, KernelConfiguration current) {
    if (!knows(option)) {
      return "this kernel has no such option for x86";
    }
    return ways.get(option).stream()
        .min(Comparator.comparing(Way::means))
        .map(way -> way.condition().unmet(current::value))
        .filter(unmet -> !unmet.isEmpty())
        .map(unmet -> "it depends on " + unmet)
        .orElse("Kconfig leaves it off; it may need another compiler or tool, or lose a choice");
  }

  /** The options whose prompts depend on this one. */
  @Internal
  public SortedSet<String> dependents(String option) {
    SortedSet<String> dependents = new TreeSet<>();
    ways.forEach((name, way) -> {
      if (way.means() == Means.PROMPT
          && way.condition().terms().anyMatch(new Condition.On(option)::equals)) {
        dependents.add(name);
      }
    });
    return dependents;
  }

  /** The options that select this one. */
  @Internal
  public List<String> selectors(String option) {
    return ways.get(option).stream().map(Way::selector).flatMap(Optional::stream).toList();
  }

  /** How much there is to compile in order to have an option, in options. */
  @Internal
  public int cost(String option, KernelConfiguration current) {
    return toEnable(option, current).map(set -> cost(set, current)).orElse(Integer.MAX_VALUE);
  }

  /** Whether, once some others are on, an option needs little else and leaves the core alone. */
  @Internal
  public boolean isCheap(String option, List<String> others, KernelConfiguration current) {
    Set<String> given = new HashSet<>();
    others.forEach(other -> toEnable(other, current).ifPresent(given::addAll));
    return cost(option, current.with(Maps.toMap(given, name -> "y"))) <= CHEAP;
  }

  private int cost(Set<String> options, KernelConfiguration current) {
    return options.stream()
        .mapToInt(option -> touchesCore(option, current) ? COST_OF_A_REBUILD : 1)
        .sum();
  }

  /** By itself, or by what it selects. */
  private boolean touchesCore(String option, KernelConfiguration current) {
    return inCoreHeaders.contains(option)
        || coreSelections.get(option).stream().anyMatch(selected -> !current.isBuiltIn(selected));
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
        case Condition.Off off -> Optional.of(chosen).filter(set -> holds(off, set));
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
          .min(Comparator.comparingInt(set -> cost(set, current)));
    }

    private boolean holds(Condition condition, Set<String> chosen) {
      return condition.holds(option -> chosen.contains(option) ? "y" : current.value(option));
    }
  }
}
