package syzdiff.repro.finding;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/**
 * What shows a finding again.
 *
 * @param program in syzkaller's text form; an execution log if it takes several programs
 * @param options the header line of {@code repro.prog}
 * @param calls how many calls it makes
 * @param standalone what became of {@code repro.c}
 */
public record Reproducer(String program, String options, int calls, Standalone standalone) {

  /** The state of the C form of a reproducer. */
  public enum Standalone {
    /** There is none. */
    NONE,
    /** It was written, but did not show the finding in the guest, or was not run. */
    UNCONFIRMED,
    /** It was compiled, and showed the finding in the patched guest. */
    CONFIRMED;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The content of {@code repro.prog}. */
  public String fileText() {
    return options + "\n" + program;
  }

  public Reproducer withStandalone(Standalone value) {
    return new Reproducer(program, options, calls, value);
  }
}
