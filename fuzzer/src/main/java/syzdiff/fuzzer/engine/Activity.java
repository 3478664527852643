package syzdiff.fuzzer.engine;

/** What executions are spent on, and each activity's share of the VMs while it has work. */
public enum Activity {
  /** Programs that came near the aim in an earlier run. */
  SEEDS(500, 500),
  /** Programs from a corpus or a seed folder. */
  CANDIDATES(25, 300),
  /** Each enabled call once, to see where it leads. */
  PROBE(60, 20),
  /** Triage and minimisation near the aim. */
  TRIAGE(22, 1),
  /** Smashing, hints, extreme values and fault injection near the aim. */
  FOLLOW_UP(38, 1),
  /** Generation and mutation. */
  EXPLORE(40, 45),
  /** All jobs for the rest of the kernel. */
  BACKGROUND(4, 55),
  /** The search for devices and answers with which a changed driver's probe succeeds. */
  DRIVERS(200, 200);

  private final double aimedShare;
  private final double unaimedShare;

  Activity(double aimedShare, double unaimedShare) {
    this.aimedShare = aimedShare;
    this.unaimedShare = unaimedShare;
  }

  double share(boolean aimed) {
    return aimed ? aimedShare : unaimedShare;
  }
}
