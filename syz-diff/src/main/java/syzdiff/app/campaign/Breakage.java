package syzdiff.app.campaign;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import syzdiff.prog.api.Internal;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Status;

/** Findings for a patched kernel that does not build or boot while base does. */
public final class Breakage {
  private static final String LOG = "patched_crash_log";

  private Breakage() {}

  /**
   * @param title says which of the two it is, and the cause if one is known
   */
  @Internal
  public static void record(
      Findings findings,
      FindingKind kind,
      String title,
      String reason,
      String log,
      double seconds) {
    findings.writeFile(Finding.idOf(title), LOG, log);
    findings.put(
        Finding.builder(kind, title, seconds)
            .status(Status.PATCHED_ONLY, reason, seconds)
            .addFiles(List.of(LOG))
            .build());
  }

  /** The same, with the kind that a stored finding of this title gets if it has none. */
  public static void record(
      Findings findings, String title, String reason, String log, double seconds) {
    record(findings, Finding.builder(title, seconds).build().kind(), title, reason, log, seconds);
  }

  /** Removes the failures of one kind, once the patched kernel has built or booted after all. */
  @Internal
  public static void withdraw(Findings findings, FindingKind kind) {
    checkArgument(
        kind == FindingKind.BUILD_FAILURE || kind == FindingKind.BOOT_FAILURE,
        "a %s is not withdrawn by a build or a boot",
        kind.label());
    findings.all().stream().filter(f -> f.kind() == kind).forEach(f -> findings.remove(f.id()));
  }
}
