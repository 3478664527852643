package syzdiff.cluster.merge;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.store.CrashFolders;
import syzdiff.kernel.crash.CrashKind;
import syzdiff.kernel.crash.Report;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/**
 * One run of {@code syz-diff review} for one shard.
 *
 * @param folder a copy of its workdir
 * @param complete it ran to its verdict. One that did not still counts for what it found, but never
 *     for what it did not find.
 * @param crashes by the id of their finding; other kinds of finding have none
 */
public record Attempt(
    Path folder, boolean complete, RunSnapshot snapshot, Map<String, Sightings> crashes) {
  private static final JsonMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  /** The part of a finding's facts.json that tells bugs apart. */
  public record Sightings(
      List<Report> patched,
      List<Report> base,
      boolean patchOnStack,
      boolean patchReached,
      boolean reachUnknown) {}

  public static Attempt read(Path folder, boolean complete) throws IOException {
    RunSnapshot snapshot = ResultFiles.read(folder);
    RunResult result = snapshot.result();
    Map<String, Sightings> crashes = new HashMap<>();
    for (Finding finding : Iterables.concat(result.findings(), result.dismissed())) {
      Optional<Path> facts =
          CrashFolders.locate(folder, finding.id(), "facts.json").filter(Files::exists);
      if (facts.isPresent()) {
        crashes.put(finding.id(), JSON.readValue(facts.get().toFile(), Sightings.class));
      }
    }
    return new Attempt(folder, complete, snapshot, crashes);
  }

  /** Such as {@code shard-1-try-2}. */
  String name() {
    return folder.getFileName().toString();
  }

  public RunResult result() {
    return snapshot.result();
  }

  /** Every crash that this attempt knows the base kernel to have, and that names its bug. */
  public List<Report> baseCrashes() {
    List<Report> reports = new ArrayList<>();
    for (Finding finding : Iterables.concat(result().findings(), result().dismissed())) {
      Sightings seen = crashes.get(finding.id());
      if (seen != null && !seen.base().isEmpty()) {
        reports.addAll(seen.base());
      } else if (finding.status() == Status.AFFECTS_BOTH || finding.base().crashes() > 0) {
        reports.addAll(patchedReports(finding));
      }
    }
    return named(reports);
  }

  /** Whether a finding is a failure to build or boot. */
  static boolean isBreakage(Finding finding) {
    return finding.kind() == FindingKind.BUILD_FAILURE
        || finding.kind() == FindingKind.BOOT_FAILURE;
  }

  /** Whether it got past building the patched kernel, and past booting it if it had to. */
  boolean hasWorkingKernel() {
    return result().stats().programs() > 0
        || (complete
            && Stream.concat(result().findings().stream(), result().dismissed().stream())
                .noneMatch(Attempt::isBreakage));
  }

  /** The reports by which a finding can be known elsewhere. If none was kept, its title serves. */
  List<Report> patchedReports(Finding finding) {
    Sightings seen = crashes.get(finding.id());
    if (seen != null && !seen.patched().isEmpty()) {
      return named(seen.patched());
    }
    return switch (finding.kind()) {
      case LOST_MACHINE, AGENT_FAILURE, BUILD_FAILURE, BOOT_FAILURE, TEST_FAILURE -> List.of();
      default -> List.of(Report.synthetic(CrashKind.BUG, finding.title(), ""));
    };
  }

  /** Any bug, or a busy machine, can end in silence or a lost connection. */
  private static List<Report> named(List<Report> reports) {
    return reports.stream().filter(report -> !report.kind().isSynthetic()).toList();
  }

  /**
   * Whether it is a crash with stacks, and known to meet changed code neither there nor in its
   * program.
   */
  boolean avoidsPatch(Finding finding) {
    Sightings seen = crashes.get(finding.id());
    return seen != null
        && !seen.patchOnStack()
        && !seen.patchReached()
        && !seen.reachUnknown()
        && !seen.patched().isEmpty()
        && seen.patched().stream().noneMatch(r -> r.frames().isEmpty() || r.corrupted());
  }
}
