package syzdiff.prog.types;

/** A pointer to whole pages. Both bounds are 0 when any number of pages will do. */
public record VmaType(long minPages, long maxPages, boolean optional) implements ScalarType {
  @Override
  public String name() {
    return "vma";
  }

  @Override
  public IntFormat format() {
    return IntFormat.INT64;
  }
}
