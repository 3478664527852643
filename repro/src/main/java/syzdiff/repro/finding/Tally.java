package syzdiff.repro.finding;

/**
 * How a reproducer fared on one kernel. Runs lost to a failed VM are not counted.
 *
 * @param crashes runs that showed the bug; for a behaviour change, the patched kernel's behaviour
 * @param boots how many separate boots the runs were spread over
 */
public record Tally(int crashes, int runs, int boots) {
  public static final Tally NONE = new Tally(0, 0, 0);
}
