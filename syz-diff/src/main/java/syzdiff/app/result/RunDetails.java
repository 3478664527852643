package syzdiff.app.result;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.series.FileChange;

/**
 * What the page shows beside the result.
 *
 * @param patches the series, hunk by hunk; line numbers are those of each patch's own time
 * @param configs the text of each kernel's config, by the kernel's name
 */
public record RunDetails(
    List<Sample> timeline,
    List<VmRow> vms,
    List<CallStatus> calls,
    List<PatchText> patches,
    Map<String, String> configs) {

  public static final RunDetails NONE =
      new RunDetails(List.of(), List.of(), List.of(), List.of(), Map.of());

  /** The counters at one moment. */
  public record Sample(
      double seconds, int linesReached, int coverage, long programs, long basePrograms) {}

  /** One VM of the {@code base} or {@code patched} kernel. */
  public record VmRow(String kernel, String name, String state, long programs, int restarts) {}

  /** A described call, with the reason if it is disabled. */
  public record CallStatus(String name, @Nullable String disabled) {}

  /** One patch of the series. */
  public record PatchText(String subject, List<FileChange> files) {}
}
