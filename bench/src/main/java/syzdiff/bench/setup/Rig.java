package syzdiff.bench.setup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.store.AtomicFiles;
import syzdiff.kernel.build.BuildSpec;
import syzdiff.kernel.build.BuiltKernel;
import syzdiff.kernel.build.KernelBuilder;
import syzdiff.kernel.cache.Caches;
import syzdiff.patchfocus.series.Patch;
import syzdiff.patchfocus.series.PatchReader;

/** What one measure works with: an empty folder of its own, kernels, and a place for figures. */
public final class Rig {
  /** A patch whose reproducer crashes the kernel at once. */
  public static final String CRASHING_PATCH = "unix-getname";

  private static final Logger log = LoggerFactory.getLogger(Rig.class);

  private final Settings settings;
  private final Path folder;
  private final BuildSpec base;
  private final Map<String, Double> figures = new TreeMap<>();

  /**
   * @param base the kernel that patches apply to
   */
  public Rig(Settings settings, Path folder, BuildSpec base) {
    this.base = base;
    this.settings = settings;
    this.folder = folder;
  }

  public Settings settings() {
    return settings;
  }

  public Path file(String name) {
    return folder.resolve(name);
  }

  public Path patch(String name) {
    return settings.testdata("regressions/" + name + ".patch");
  }

  public BuiltKernel baseKernel() throws InterruptedException {
    return build(List.of());
  }

  public BuiltKernel patchedKernel(String patch) throws InterruptedException {
    return patchedKernel(patch(patch));
  }

  public BuiltKernel patchedKernel(Path patch) throws InterruptedException {
    return build(PatchReader.read(List.of(patch)).patches());
  }

  /** Gives the patched side's workdir the real case's corpus, if it has one. */
  public void seedCorpus() throws IOException {
    Optional<Path> corpus = settings.requireReal().corpus();
    if (corpus.isPresent()) {
      Files.copy(corpus.get(), Files.createDirectories(file("new")).resolve("corpus.db"));
    }
  }

  private BuiltKernel build(List<Patch> patches) throws InterruptedException {
    return new KernelBuilder(Caches.root(), step -> log.info("kernel: {}", step.describe()))
        .build(base.plus(patches));
  }

  /** The keys that both tools' configs have. The map may be added to. */
  public Map<String, Object> keys(String name, BuiltKernel kernel, Map<String, ?> vm) {
    Map<String, Object> shape = new TreeMap<>(Map.of("count", 1, "cpu", 1));
    shape.putAll(vm);
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("workdir", file(name).toString());
    keys.put("kernel_obj", kernel.obj().toString());
    keys.put("kernel_src", kernel.src().toString());
    keys.put("vm", shape);
    return keys;
  }

  public Path writeConfig(String name, Map<String, ?> keys) throws IOException {
    Path file = file(name + ".cfg");
    AtomicFiles.write(file, ResultFiles.json(keys));
    return file;
  }

  public void record(String figure, double value) {
    log.info("  {}: {}", figure, "%.2f".formatted(value));
    figures.put(figure, value);
  }

  public Map<String, Double> figures() {
    return figures;
  }
}
