package syzdiff.repro.finding;

/**
 * What one kernel showed of a finding.
 *
 * @param crashes how often fuzzing hit it
 * @param exposure all the fuzzing that this kernel has had
 * @param reproducer the runs of the reproducer
 * @param variants further runs, with other fault numbers, threading or small mutations
 */
public record Evidence(int crashes, Exposure exposure, Tally reproducer, int variants) {
  public static final Evidence NONE = new Evidence(0, Exposure.NONE, Tally.NONE, 0);

  public Evidence withCrashes(int value) {
    return new Evidence(value, exposure, reproducer, variants);
  }

  public Evidence withExposure(Exposure value) {
    return new Evidence(crashes, value, reproducer, variants);
  }

  public Evidence withRuns(Tally ofReproducer, int ofVariants) {
    return new Evidence(crashes, exposure, ofReproducer, ofVariants);
  }
}
