package syzdiff.repro.loop;

/** What a reproducer that the user gave showed. Its crashes become findings like any others. */
public enum KnownResult {
  FIXED("crashes base, and the patched kernel survives it"),
  CRASHES_PATCHED("crashes the patched kernel"),
  CRASHES_NEITHER("crashes neither kernel, so it says nothing about the patch"),
  INCONCLUSIVE("gave too few crashes, or lost too many VMs, to say anything about the patch");

  private final String phrase;

  KnownResult(String phrase) {
    this.phrase = phrase;
  }

  /** What to say after the reproducer's name. */
  public String phrase() {
    return phrase;
  }
}
