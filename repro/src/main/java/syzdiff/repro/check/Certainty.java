package syzdiff.repro.check;

/**
 * How many runs base must survive. A base that crashes a tenth of the time, or half as often as the
 * patched kernel if that is lower, must be caught 99 times in 100. Half of the 1% goes to
 * overrating the reproducer on patched, and half to bad luck on base. docs/verdicts.md has the
 * argument.
 */
public final class Certainty {
  private static final double BASE_RATE = 0.1;
  private static final double MISS = 0.005;

  /** The reliability is looked at up to three times, and any look could overrate it. */
  private static final double OVERRATING = 0.005 / 3;

  /** This many crashes in as many runs show that the rate is at least twice {@link #BASE_RATE}. */
  public static final int STEADY_RUNS = 4;

  /** What base must survive even for the best reproducer. */
  public static final int MIN_BASE_RUNS = runsToCatch(BASE_RATE);

  private Certainty() {}

  /** The survivals needed on base, given a reproducer's record on patched. */
  public static int baseRuns(int crashes, int runs) {
    return runsToCatch(Math.min(BASE_RATE, lowestRate(crashes, runs) / 2));
  }

  private static int runsToCatch(double rate) {
    return rate <= 0 ? Integer.MAX_VALUE : (int) Math.ceil(Math.log(MISS) / Math.log1p(-rate));
  }

  /** The one-sided Clopper-Pearson bound: any lower rate is unlikely to give so many crashes. */
  static double lowestRate(int crashes, int runs) {
    double low = 0;
    double high = 1;
    while (crashes > 0 && high - low > 1e-9) {
      double rate = (low + high) / 2;
      if (chanceOfAtLeast(crashes, runs, rate) < OVERRATING) {
        low = rate;
      } else {
        high = rate;
      }
    }
    return low;
  }

  private static double chanceOfAtLeast(int crashes, int runs, double rate) {
    double fewer = 0;
    double term = Math.pow(1 - rate, runs);
    for (int i = 0; i < crashes; i++) {
      fewer += term;
      term *= rate / (1 - rate) * (runs - i) / (i + 1);
    }
    return 1 - fewer;
  }
}
