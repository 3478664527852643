package syzdiff.repro.finding;

import java.util.Locale;

/** One of the two kernels. */
public enum Side {
  PATCHED,
  BASE;

  /** The name used in messages and file names. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
