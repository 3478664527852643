package syzdiff.kernel.build;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.Condition;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;

/** Extends a config until it builds the files that some patches change. */
final class ConfigFitter {
  private final KernelConfiguration start;
  private final Series series;

  ConfigFitter(KernelConfiguration start, List<Patch> patches) {
    this.start = start;
    series = Series.of(patches);
  }

  /** Whether the base kernel in this entry of the cache shows that nothing needs turning on. */
  boolean isSatisfiedBy(Path entry) {
    ListMultimap<String, Integer> oldLines = LinkedListMultimap.create();
    for (FileChange change : series.changes()) {
      if (change.path().matches("(.*/)?(Kconfig|Makefile|Kbuild)[^/]*")) {
        return false;
      }
      for (Hunk hunk : change.hunks()) {
        if (hunk.newSide().stream().anyMatch(line -> line.matches("\\s*#.*CONFIG_.*"))) {
          return false;
        }
        IntStream.range(0, hunk.oldSide().size())
            .forEach(i -> oldLines.put(change.path(), hunk.oldStart() + i));
      }
    }
    return needs(entry.resolve(Workshop.SOURCE), entry, oldLines.asMap()).isEmpty();
  }

  FittedConfig fit(Kbuild kbuild) throws IOException, InterruptedException {
    KernelConfiguration whole = kbuild.whole(start);
    KernelConfiguration resolved = kbuild.configure(whole);
    KconfigRules rules = KconfigRules.of(kbuild.tree());
    Map<String, String> added = new LinkedHashMap<>();
    List<String> failures = new ArrayList<>();
    Map<String, Collection<Integer>> newLines =
        Maps.transformValues(
            series.changedLines(), lines -> lines.stream().map(ChangedLine::line).toList());
    for (Map.Entry<String, String> need : needs(kbuild.tree(), kbuild.obj(), newLines).entrySet()) {
      String option = need.getKey();
      if (resolved.isBuiltIn(option)) {
        continue;
      }
      Optional<Set<String>> proposal = rules.toEnable(option, resolved);
      Optional<String> objection = Optional.of("its dependencies cannot be met on x86-64");
      if (proposal.isPresent()) {
        Map<String, String> more = new LinkedHashMap<>(added);
        more.putAll(Maps.toMap(proposal.get(), name -> "y"));
        KernelConfiguration outcome = kbuild.configure(whole.with(more));
        objection = objection(option, start.with(added), resolved, outcome);
        if (objection.isEmpty()) {
          added = more;
          resolved = outcome;
        }
      }
      objection.ifPresent(why ->
          failures.add(
              "CONFIG_%s, which %s needs, cannot be enabled: %s"
                  .formatted(option, need.getValue(), why)));
    }
    List<String> enabled =
        added.keySet().stream().filter(resolved::isBuiltIn).map(name -> "CONFIG_" + name).toList();
    return new FittedConfig(start.with(added), enabled, failures);
  }

  private static Optional<String> objection(
      String option,
      KernelConfiguration asked,
      KernelConfiguration before,
      KernelConfiguration after) {
    if (!after.isBuiltIn(option)) {
      return Optional.of("Kconfig leaves it off; it may need another compiler or tool");
    }
    return asked.options().keySet().stream()
        .filter(name -> asked.isBuiltIn(name) && before.isBuiltIn(name) && !after.isBuiltIn(name))
        .findFirst()
        .map(lost -> "it would turn off CONFIG_" + lost);
  }

  /** From each option that is not built in to the first file whose lines need it. */
  private static Map<String, String> needs(
      Path tree, Path obj, Map<String, Collection<Integer>> lines) {
    SourceTree source = new SourceTree(tree);
    Kconfig config = Kconfig.read(obj.resolve(".config"));
    Map<String, String> needs = new LinkedHashMap<>();
    lines.forEach((file, numbers) -> {
      if (!file.matches(".*\\.[chS]") || numbers.isEmpty()) {
        return;
      }
      Stream<String> guards =
          numbers.stream()
              .flatMap(line -> source.file(file).conditions(line).stream())
              .flatMap(condition -> condition.unmet(config).stream())
              .filter(Condition.Need::on)
              .map(Condition.Need::option);
      Stream.concat(source.buildOptions(file, config).stream(), guards)
          .filter(option -> !config.isOn(option) || config.isModule(option))
          .forEach(option -> needs.putIfAbsent(option.replaceFirst("^CONFIG_", ""), file));
    });
    return needs;
  }
}
