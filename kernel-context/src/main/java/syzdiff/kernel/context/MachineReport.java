package syzdiff.kernel.context;

import java.util.List;
import java.util.Map;
import java.util.Set;
import syzdiff.executor.guest.Feature;
import syzdiff.prog.types.EnabledCalls;
import syzdiff.prog.types.Syscall;

/**
 * What the machine check found out about a kernel.
 *
 * @param missingFeatures each with the reason
 * @param calls enabled by the config and supported by the kernel; the others with their reasons
 * @param unsupportedCalls the calls that the kernel itself lacks, whatever the config says
 * @param missingDetectors kinds of bug that this kernel cannot report, one phrase each
 * @param unansweredCalls calls that the kernel may or may not have, as their probes got no clear
 *     answer. They stay enabled. Any other call's support was seen, and its lack was seen twice.
 */
public record MachineReport(
    Set<Feature> features,
    Map<Feature, String> missingFeatures,
    EnabledCalls calls,
    Map<Syscall, String> unsupportedCalls,
    String kernelVersion,
    List<String> missingDetectors,
    Set<Syscall> unansweredCalls) {

  public MachineReport(
      Set<Feature> features,
      Map<Feature, String> missingFeatures,
      EnabledCalls calls,
      Map<Syscall, String> unsupportedCalls,
      String kernelVersion,
      List<String> missingDetectors) {
    this(
        features,
        missingFeatures,
        calls,
        unsupportedCalls,
        kernelVersion,
        missingDetectors,
        Set.of());
  }
}
