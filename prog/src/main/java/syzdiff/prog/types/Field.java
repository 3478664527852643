package syzdiff.prog.types;

import org.jspecify.annotations.Nullable;

/**
 * A struct field, union option or call parameter.
 *
 * @param direction overrides that of the enclosing pointer
 * @param condition on union options only; see {@link UnionType#conditional} for struct fields
 */
public record Field(
    String name, Type type, @Nullable Direction direction, @Nullable Condition condition) {
  public Field(String name, Type type) {
    this(name, type, null, null);
  }

  public Direction directionWithin(Direction enclosing) {
    return direction == null ? enclosing : direction;
  }
}
