package syzdiff.prog.types;

/**
 * An internet checksum, computed when the program runs.
 *
 * @param target {@code parent}, or the name of the enclosing struct that is summed
 * @param protocol the protocol number in the pseudo-header; unused for {@link Kind#INET}
 */
public record ChecksumType(IntFormat format, Kind kind, String target, long protocol)
    implements NumberType {
  public enum Kind {
    INET,
    PSEUDO
  }

  @Override
  public String name() {
    return "csum";
  }
}
