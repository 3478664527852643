package syzdiff.kernel.config;

import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import syzdiff.executor.guest.Environment;
import syzdiff.kernel.crash.CrashFilters;
import syzdiff.patchfocus.focus.AreaFilter;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * Everything that a config file says about one kernel, with the defaults filled in. Paths are
 * absolute.
 *
 * @param file where it was read from, for messages
 * @param http where to serve the page, if anywhere
 * @param fuzzingVms how many VMs are withheld from reproduction
 * @param notices things that the user should hear once, such as keys that have no effect here
 */
public record KernelConfig(
    Path file,
    Path workdir,
    Path kernelObj,
    Path kernelSrc,
    Optional<HostAndPort> http,
    DescriptionSet descriptions,
    CallPatterns calls,
    List<AreaFilter> focusAreas,
    CrashFilters crashFilters,
    Environment environment,
    VmConfig vm,
    int fuzzingVms,
    boolean preserveCorpus,
    boolean reproduce,
    List<String> notices) {

  public Path vmlinux() {
    return kernelObj.resolve("vmlinux");
  }

  public int vmCount() {
    return vm.count();
  }

  /** The calls whose arguments the mutator must leave alone. */
  public Set<Syscall> noMutate(Target target) {
    return calls.notMutated(target);
  }

  /** The same config with another {@code vm.accel}. Only local QEMU VMs have one. */
  @Internal
  public KernelConfig with(Acceleration acceleration) {
    if (!(vm instanceof VmConfig.Qemu qemu)) {
      throw new UserException(
          "-accel is for type qemu, and %s has type %s.".formatted(file, vm.type()));
    }
    return with(kernelObj, descriptions, qemu.with(acceleration));
  }

  @Internal
  public KernelConfig with(DescriptionSet other) {
    return with(kernelObj, other, vm);
  }

  @Internal
  public KernelConfig withKernelObj(Path other) {
    return with(other, descriptions, vm);
  }

  private KernelConfig with(Path newObj, DescriptionSet newDescriptions, VmConfig newVm) {
    return new KernelConfig(
        file,
        workdir,
        newObj,
        kernelSrc,
        http,
        newDescriptions,
        calls,
        focusAreas,
        crashFilters,
        environment,
        newVm,
        fuzzingVms,
        preserveCorpus,
        reproduce,
        notices);
  }
}
