package syzdiff.app.cli;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import syzdiff.kernel.cache.Caches;
import syzdiff.kernel.config.KernelConfig;
import syzdiff.kernel.modules.KernelModules;
import syzdiff.patchfocus.series.FileChange;
import syzdiff.patchfocus.series.Series;

/**
 * The modules that a series changes in kernels that the user built.
 *
 * @param loadable whether all the kernels can load them. Unless all do, none does.
 */
record ChangedModules(Set<String> names, boolean loadable) {
  static ChangedModules of(@Nullable Series series, List<KernelConfig> kernels) {
    return new ChangedModules(
        series == null
            ? Set.of()
            : KernelModules.builtFrom(
                series.changes().stream().map(FileChange::path).distinct().toList(), kernels),
        kernels.stream().allMatch(KernelModules::canLoad));
  }

  KernelConfig loadInto(KernelConfig config) {
    return loadable ? new KernelModules(Caches.root()).load(config, names) : config;
  }

  Optional<String> notice() {
    String text =
        loadable
            ? "The guests load the changed modules, and those that they depend on: %s. Load them before you run a reproducer elsewhere."
            : "The changed modules are not loaded, which needs type qemu with no image: %s.";
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(text.formatted(String.join(", ", names)));
  }
}
