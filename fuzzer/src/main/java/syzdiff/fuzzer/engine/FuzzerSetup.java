package syzdiff.fuzzer.engine;

import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import syzdiff.fuzzer.aim.Aim;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/**
 * What a fuzzer works with.
 *
 * @param routes gives the aim for some of its targets
 * @param vms how many VMs take requests, so that enough jobs run to keep them fed
 */
public record FuzzerSetup(
    Target target,
    Set<Syscall> enabled,
    Set<Syscall> noMutate,
    Abilities abilities,
    Aim aim,
    Function<LongSet, Aim> routes,
    int vms) {

  /** What the kernel offers. Without coverage the fuzzer is blind, and only generates. */
  public record Abilities(
      boolean coverage, boolean comparisons, boolean faultInjection, boolean severalCpus) {}

  /** The enabled calls that may be generated, in a stable order. */
  List<Syscall> calls() {
    return target.syscalls().stream()
        .filter(call ->
            enabled.contains(call) && !call.attributes().has(CallAttributes.Flag.NO_GENERATE))
        .toList();
  }
}
