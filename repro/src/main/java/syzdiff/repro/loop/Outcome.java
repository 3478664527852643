package syzdiff.repro.loop;

import java.util.Locale;

/**
 * Where the investigation of a crash stands.
 *
 * @param detail a clause in lower case with the evidence, to go into the finding's sentence
 */
record Outcome(Kind kind, String detail) {
  static final Outcome OPEN = new Outcome(Kind.OPEN, "");

  enum Kind {
    OPEN,
    /** Reproduction is switched off, or the run or a VM ended first. */
    INCOMPLETE,
    NOT_REPRODUCED,
    UNRELIABLE,
    /** The reproducer crashed base in some other way, which neither accuses nor clears. */
    BASE_CRASHED_OTHERWISE,
    BASE_CRASHED,
    BASE_SURVIVED;

    /** Base has had its say. Asking again until it survives would break the stated bound. */
    boolean concludes() {
      return this == BASE_CRASHED_OTHERWISE || this == BASE_CRASHED || this == BASE_SURVIVED;
    }
  }

  static Outcome of(Kind kind, String format, Object... arguments) {
    return new Outcome(kind, String.format(Locale.ROOT, format, arguments));
  }
}
