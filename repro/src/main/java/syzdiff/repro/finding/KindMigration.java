package syzdiff.repro.finding;

import java.util.Map;

/**
 * Gives a kind to the findings of releases that stored none. The titles below are those releases'
 * own, so they stay as they are when today's titles change.
 */
final class KindMigration {
  private static final Map<String, FindingKind> BY_PREFIX =
      Map.ofEntries(
          Map.entry("build failure", FindingKind.BUILD_FAILURE),
          Map.entry("boot failure", FindingKind.BOOT_FAILURE),
          Map.entry("behaviour change: calls that only ", FindingKind.SUPPORT_CHANGE),
          Map.entry("behaviour change in ", FindingKind.BEHAVIOUR_CHANGE),
          Map.entry("agent failure", FindingKind.AGENT_FAILURE),
          Map.entry("no output from test machine", FindingKind.LOST_MACHINE),
          Map.entry("lost connection to test machine", FindingKind.LOST_MACHINE),
          Map.entry("memory leak in ", FindingKind.LEAK),
          Map.entry("INFO: task ", FindingKind.HANG),
          Map.entry("INFO: rcu detected stall", FindingKind.HANG),
          Map.entry("BUG: soft lockup", FindingKind.HANG),
          Map.entry("BUG: hard lockup", FindingKind.HANG),
          Map.entry("BUG: workqueue lockup", FindingKind.HANG));

  private KindMigration() {}

  static FindingKind kindOf(String title) {
    return BY_PREFIX.entrySet().stream()
        .filter(entry -> title.startsWith(entry.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(FindingKind.CRASH);
  }
}
