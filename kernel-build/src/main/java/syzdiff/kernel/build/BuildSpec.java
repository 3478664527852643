package syzdiff.kernel.build;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import syzdiff.kernel.kconfig.KernelConfiguration;
import syzdiff.patchfocus.series.Patch;

/** Everything that decides what a build gives. The patches apply in order. */
public record BuildSpec(
    KernelSource source,
    KernelConfiguration kconfig,
    KernelCompiler compiler,
    List<Patch> patches,
    Map<String, String> makeVariables) {
  public BuildSpec {
    patches = List.copyOf(patches);
    makeVariables = Map.copyOf(makeVariables);
  }

  public BuildSpec(
      KernelSource source,
      KernelConfiguration kconfig,
      KernelCompiler compiler,
      List<Patch> patches) {
    this(source, kconfig, compiler, patches, Map.of());
  }

  BuildTools tools() {
    return new BuildTools(compiler, makeVariables);
  }

  /** Debian's source with the lean config, built by gcc. */
  public static BuildSpec lean() {
    return new BuildSpec(
        KernelSource.debian(), KernelConfiguration.lean(), KernelCompiler.GCC, List.of());
  }

  /** The same kernel with more patches on top. */
  public BuildSpec plus(List<Patch> more) {
    return new BuildSpec(
        source,
        kconfig,
        compiler,
        Stream.concat(patches.stream(), more.stream()).toList(),
        makeVariables);
  }

  public BuildSpec with(KernelConfiguration other) {
    return new BuildSpec(source, other, compiler, patches, makeVariables);
  }
}
