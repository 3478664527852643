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
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.ChangedLine;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Hunk;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.Series;
import syzdiff.patchfocus.source.Condition;
import syzdiff.patchfocus.source.DriverSources;
import syzdiff.patchfocus.source.FileKind;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.KunitSuites;
import syzdiff.patchfocus.source.SourceTree;

/** Extends a config until it builds the files that some patches change, and the ways to them. */
final class ConfigFitter {
  private final KernelConfiguration start;
  private final Series series;

  /** Base kernels of one source differ in their configs alone, so these are read once. */
  private @Nullable KconfigRules rulesOfBase;

  ConfigFitter(KernelConfiguration start, List<Patch> patches) {
    this.start = start;
    series = Series.of(patches);
  }

  /** Whether the base kernel in this entry of the cache shows that it needs nothing more. */
  boolean isSatisfiedBy(Path entry) throws IOException {
    ListMultimap<String, Integer> oldLines = LinkedListMultimap.create();
    for (FileChange change : series.changes()) {
      if (change.path().matches("(.*/)?(Kconfig|Makefile|Kbuild)[^/]*") || isRust(change.path())) {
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
    Path tree = entry.resolve(Workshop.SOURCE);
    if (!needs(tree, entry, oldLines.asMap()).isEmpty()) {
      return false;
    }
    KernelConfiguration built = KernelConfiguration.read(entry.resolve(".config"));
    if (rulesOfBase == null) {
      rulesOfBase = KconfigRules.of(tree);
    }
    return waysIn(tree, oldLines.asMap(), rulesOfBase, built).isEmpty();
  }

  FittedConfig fit(Kbuild kbuild) throws IOException, InterruptedException {
    Attempts config = new Attempts(kbuild);
    List<String> failures = new ArrayList<>();
    Map<String, Collection<Integer>> newLines =
        Maps.transformValues(
            series.changedLines(), lines -> lines.stream().map(ChangedLine::line).toList());
    Map<String, String> needs = needs(kbuild.tree(), kbuild.obj(), newLines);
    config
        .enableEach(List.copyOf(needs.keySet()))
        .forEach((option, why) ->
            failures.add(
                "CONFIG_%s, which %s needs, cannot be enabled: %s"
                    .formatted(option, needs.get(option), why)));
    if (!config.resolved.isBuiltIn("RUST")) {
      series.changes().stream()
          .map(FileChange::path)
          .filter(ConfigFitter::isRust)
          .findFirst()
          .ifPresent(file ->
              failures.add(
                  ("%s is Rust, which the bundled config does not build. Pass LLVM=1 and a -kconfig with CONFIG_RUST=y,"
                          + " with rustc and bindgen installed outside your home directory.")
                      .formatted(file)));
    }
    // These only help, so one that cannot be had is passed over.
    config.enableEach(waysIn(kbuild.tree(), newLines, config.rules, config.resolved));
    List<String> enabled =
        config.added.keySet().stream()
            .filter(config.resolved::isBuiltIn)
            .map(name -> "CONFIG_" + name)
            .toList();
    return new FittedConfig(start.with(config.added), enabled, failures);
  }

  /** The options that are off, and that would lead to the changed files or test them. */
  private List<String> waysIn(
      Path tree,
      Map<String, Collection<Integer>> lines,
      KconfigRules rules,
      KernelConfiguration current)
      throws IOException {
    SourceTree source = new SourceTree(tree);
    ReachOptions reach = new ReachOptions(source, rules, start);
    List<String> files =
        series.changes().stream()
            .map(FileChange::path)
            .filter(ConfigFitter::isCode)
            .distinct()
            .toList();
    Stream<String> driversAndTests =
        Stream.concat(
            new DriverSources(source).of(files).stream(),
            KunitSuites.of(source, lines).stream().map(KunitSuites.SuiteFile::path));
    return Stream.concat(
            driversAndTests.flatMap(file -> reach.toBuild(file, current).stream()),
            files.stream().flatMap(file -> reach.of(file, current).stream()))
        .distinct()
        .toList();
  }

  private static boolean isRust(String file) {
    return file.endsWith(".rs") && FileKind.of(file) == FileKind.SOURCE;
  }

  private static boolean isCode(String file) {
    return file.matches(".*\\.[chS]");
  }

  /** A config that grows by the options that Kconfig accepts. */
  private final class Attempts {
    final Kbuild kbuild;
    final KconfigRules rules;
    final KernelConfiguration whole;
    KernelConfiguration resolved;
    Map<String, String> added = new LinkedHashMap<>();

    Attempts(Kbuild kbuild) throws IOException, InterruptedException {
      this.kbuild = kbuild;
      ConfigResolver.Resolved first = new ConfigResolver(kbuild, start).resolve();
      whole = first.input();
      resolved = first.outcome();
      rules = KconfigRules.of(kbuild.tree());
    }

    /** Returns why each of the others stays off. Kconfig is slow, so it gets many at a time. */
    Map<String, String> enableEach(List<String> options) throws IOException, InterruptedException {
      Map<String, String> refused = new LinkedHashMap<>();
      Optional<String> objection = enable(options);
      if (objection.isPresent() && options.size() == 1) {
        refused.put(options.getFirst(), objection.get());
      } else if (objection.isPresent()) {
        int half = options.size() / 2;
        refused.putAll(enableEach(options.subList(0, half)));
        refused.putAll(enableEach(options.subList(half, options.size())));
      }
      return refused;
    }

    /** Turns on all of the options, or none and says why. */
    Optional<String> enable(List<String> options) throws IOException, InterruptedException {
      Map<String, String> more = new LinkedHashMap<>(added);
      for (String option : options) {
        Optional<Set<String>> proposal = rules.toEnable(option, resolved.with(more));
        if (proposal.isEmpty()) {
          return Optional.of("its dependencies cannot be met on x86-64");
        }
        more.putAll(Maps.toMap(proposal.get(), name -> "y"));
      }
      if (more.equals(added)) {
        return Optional.empty();
      }
      KernelConfiguration outcome = kbuild.configure(whole.with(more));
      Optional<String> objection = objection(options, start.with(added), resolved, outcome);
      if (objection.isEmpty()) {
        added = more;
        resolved = outcome;
      }
      return objection;
    }
  }

  private static Optional<String> objection(
      List<String> options,
      KernelConfiguration asked,
      KernelConfiguration before,
      KernelConfiguration after) {
    if (!options.stream().allMatch(after::isBuiltIn)) {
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
      if (!isCode(file) || numbers.isEmpty()) {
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
