package syzdiff.prog.types;

/** An integer with one valid value. */
public record ConstType(IntFormat format, long value) implements NumberType {
  @Override
  public String name() {
    return "const";
  }
}
