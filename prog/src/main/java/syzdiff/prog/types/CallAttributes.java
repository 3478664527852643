package syzdiff.prog.types;

import java.util.Set;

/**
 * What the descriptions say about a call beside its signature.
 *
 * @param timeoutMillis extra time for the call
 * @param programTimeoutMillis extra time for a program that has the call
 */
public record CallAttributes(Set<Flag> flags, long timeoutMillis, long programTimeoutMillis) {
  public static final CallAttributes NONE = new CallAttributes(Set.of(), 0, 0);

  /** Each is spelt in lower case in syzlang. */
  public enum Flag {
    DISABLED,
    IGNORE_RETURN,
    BREAKS_RETURNS,
    NO_GENERATE,
    NO_MINIMIZE,
    NO_SQUASH,
    REMOTE_COVER,
    AUTOMATIC,
    AUTOMATIC_HELPER,
    SNAPSHOT,
    KFUZZ_TEST
  }

  public CallAttributes {
    flags = Set.copyOf(flags);
  }

  public boolean has(Flag flag) {
    return flags.contains(flag);
  }
}
