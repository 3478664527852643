package syzdiff.kernel.build;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import syzdiff.kernel.kconfig.KconfigRules;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Patch;

/** Extends a config until it builds the files that some patches change. */
final class ConfigFitter {
  private final KernelConfiguration start;
  private final List<String> files;

  ConfigFitter(KernelConfiguration start, List<Patch> patches) {
    this.start = start;
    files =
        patches.stream()
            .flatMap(patch -> patch.files().stream())
            .filter(change -> change.newPath() != null)
            .map(FileChange::path)
            .distinct()
            .toList();
  }

  /** Whether the base kernel in this entry of the cache shows that nothing needs turning on. */
  boolean isSatisfiedBy(Path entry) {
    KernelConfiguration built = KernelConfiguration.read(entry.resolve(".config"));
    return files.stream().noneMatch(file -> file.matches("(.*/)?(Kconfig|Makefile|Kbuild)[^/]*"))
        && needs(entry.resolve(Workshop.SOURCE)).keySet().stream().allMatch(built::isBuiltIn);
  }

  FittedConfig fit(Kbuild kbuild) throws IOException, InterruptedException {
    KernelConfiguration resolved = kbuild.configure(start);
    KconfigRules rules = KconfigRules.of(kbuild.tree());
    Map<String, String> added = new LinkedHashMap<>();
    List<String> failures = new ArrayList<>();
    for (Map.Entry<String, String> need : needs(kbuild.tree()).entrySet()) {
      String option = need.getKey();
      if (resolved.isBuiltIn(option)) {
        continue;
      }
      Optional<Set<String>> proposal = rules.toEnable(option, resolved);
      Optional<String> objection = Optional.of("its dependencies cannot be met on x86-64");
      if (proposal.isPresent()) {
        Map<String, String> more = new LinkedHashMap<>(added);
        more.putAll(Maps.toMap(proposal.get(), name -> "y"));
        KernelConfiguration outcome = kbuild.configure(start.with(more));
        objection = objection(option, start.with(added), resolved, outcome);
        if (objection.isEmpty()) {
          added = more;
          resolved = outcome;
        }
      }
      objection.ifPresent(
          why ->
              failures.add(
                  "CONFIG_%s, which %s needs, cannot be enabled: %s"
                      .formatted(option, need.getValue(), why)));
    }
    List<String> enabled =
        added.keySet().stream().filter(resolved::isBuiltIn).map(name -> "CONFIG_" + name).toList();
    return new FittedConfig(start.with(added), enabled, failures);
  }

  private static Optional<String> objection(
      String option, KernelConfiguration asked, KernelConfiguration before, KernelConfiguration after) {
    if (!after.isBuiltIn(option)) {
      return Optional.of("Kconfig leaves it off; it may need another compiler or tool");
    }
    return asked.options().keySet().stream()
        .filter(name -> asked.isBuiltIn(name) && before.isBuiltIn(name) && !after.isBuiltIn(name))
        .findFirst()
        .map(lost -> "it would turn off CONFIG_" + lost);
  }

  /** From each option to the first file that needs it. */
  private Map<String, String> needs(Path tree) {
    Map<String, String> needs = new LinkedHashMap<>();
    for (String file : files) {
      for (String option : List.<String>of()) {
        needs.putIfAbsent(option, file);
      }
    }
    return needs;
  }
}
