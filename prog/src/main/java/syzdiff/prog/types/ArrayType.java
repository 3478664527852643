package syzdiff.prog.types;

/** A run of elements. Arrays of plain bytes are {@link BufferType}s. */
public record ArrayType(Type element, long minCount, long maxCount) implements Type {
  public boolean hasFixedCount() {
    return minCount == maxCount;
  }

  @Override
  public String name() {
    return "array";
  }

  @Override
  public long size() {
    long each = hasFixedCount() ? element.size() : VARIABLE;
    return each == VARIABLE ? VARIABLE : minCount * each;
  }

  @Override
  public long alignment() {
    return element.alignment();
  }
}
