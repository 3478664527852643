package syzdiff.prog.types;

/** A number from a range that each test process has to itself, such as a port. */
public record ProcType(IntFormat format, long start, long perProcess, boolean optional)
    implements NumberType {
  /** The argument value that stands for a plain 0 and not for an offset into the range. */
  public static final long NONE = -1;

  @Override
  public String name() {
    return "proc";
  }
}
