package syzdiff.repro.finding;

/** How much fuzzing a kernel has had, which says how much it means that it never crashed. */
public record Exposure(long programs, double seconds) {
  public static final Exposure NONE = new Exposure(0, 0);

  public Exposure plus(Exposure other) {
    return new Exposure(programs + other.programs, seconds + other.seconds);
  }
}
