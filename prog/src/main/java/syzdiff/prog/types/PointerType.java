package syzdiff.prog.types;

/** A pointer to a value that flows in the given direction. */
public record PointerType(Type element, Direction direction, boolean optional)
    implements ScalarType {
  @Override
  public String name() {
    return "ptr";
  }

  @Override
  public IntFormat format() {
    return IntFormat.INT64;
  }
}
