package syzdiff.cluster.cli;

import java.util.ArrayList;
import java.util.List;
import syzdiff.cluster.job.Archive;
import syzdiff.cluster.job.Entry;
import syzdiff.repro.finding.Finding;

/** How a job ended, for a terminal. Its findings and its verdict read as in a review's summary. */
final class JobSummary {
  private JobSummary() {}

  static List<String> lines(Archive archive, Entry entry) {
    List<String> lines = new ArrayList<>();
    for (Finding finding : archive.findings(entry)) {
      lines.add(finding.status().label() + ": " + finding.title());
      lines.add("  " + finding.reason());
    }
    if (entry.report()) {
      lines.add("Report: " + archive.storage().locate(Archive.page(entry)));
    }
    lines.add("verdict: " + entry.state().label() + ". " + entry.reason());
    return lines;
  }
}
