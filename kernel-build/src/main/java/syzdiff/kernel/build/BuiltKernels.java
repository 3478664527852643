package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import syzdiff.kernel.cache.Shelf;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.kernel.kconfig.RequestedOptions;

/**
 * The finished kernels of one source and compiler in the cache.
 *
 * @param compiler the versions of the tools
 */
record BuiltKernels(Shelf shelf, String sourceId, String compiler) {
  /** A kernel with many more options than a series needs boots and runs more slowly. */
  private static final int MAX_EXTRA_OPTIONS = 60;

  /**
   * An entry that lacks a requested detector counts as absent, and is replaced when it is built.
   */
  Optional<Path> find(BuildSpec spec) throws IOException {
    RequestedOptions requested = new RequestedOptions(spec.kconfig());
    return shelf
        .use(key(spec))
        .filter(entry -> !requested.isUnfit(KernelConfiguration.read(entry.resolve(".config"))));
  }

  /**
   * @param bin for {@link Shelf#evict}
   */
  Path put(BuildSpec spec, Path finished, Path bin) throws IOException {
    Shelf.discard(shelf.folder().resolve(key(spec)), bin);
    Path entry = shelf.put(key(spec), finished);
    shelf.evict(bin);
    return entry;
  }

  /**
   * The spec's own config, and then those with which it has been built that only turn on more
   * options, none of them a detector. The smallest come first.
   */
  List<KernelConfiguration> configsThatExtend(BuildSpec spec) throws IOException {
    KernelConfiguration start = spec.kconfig();
    List<KernelConfiguration> configs = new ArrayList<>(List.of(start));
    for (Path entry : shelf.entries()) {
      Path file = entry.resolve(Workshop.REQUESTED);
      if (Files.exists(file)) {
        KernelConfiguration other = KernelConfiguration.read(file);
        if (entry.endsWith(key(spec.with(other))) && isExtension(other, start)) {
          configs.add(other);
        }
      }
    }
    configs.sort(
        Comparator.comparingInt(start::distanceTo).thenComparing(KernelConfiguration::text));
    return configs;
  }

  private static boolean isExtension(KernelConfiguration other, KernelConfiguration start) {
    List<String> differing =
        other.options().keySet().stream()
            .filter(option -> !other.value(option).equals(start.options().get(option)))
            .toList();
    return other.options().keySet().containsAll(start.options().keySet())
        && !differing.isEmpty()
        && differing.size() <= MAX_EXTRA_OPTIONS
        && differing.stream().allMatch(other::isBuiltIn)
        && differing.stream().noneMatch(RequestedOptions::isDetector);
  }

  private String key(BuildSpec spec) {
    return Keys.of(
        spec.patches(), sourceId, spec.kconfig().text(), compiler, ForcedHeader.allTexts());
  }
}
