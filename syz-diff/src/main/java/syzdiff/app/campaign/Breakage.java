package syzdiff.app.campaign;

import java.util.List;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Findings;
import syzdiff.repro.finding.Status;

/** Findings for a patched kernel that does not build or boot while base does. */
public final class Breakage {
  private static final String LOG = "patched_crash_log";

  private Breakage() {}

  /**
   * @param title says which of the two it is, and the cause if one is known
   */
  public static void record(
      Findings findings, String title, String reason, String log, double seconds) {
    findings.writeFile(Finding.idOf(title), LOG, log);
    findings.put(
        Finding.builder(title, seconds)
            .status(Status.PATCHED_ONLY, reason, seconds)
            .addFiles(List.of(LOG))
            .build());
  }
}
