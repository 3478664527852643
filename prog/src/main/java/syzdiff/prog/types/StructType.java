package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.Supplier;

/**
 * A struct. It is made first and {@linkplain #define defined} later, so that it can refer to
 * itself. Sizes are worked out on first use, when every type is defined.
 */
public final class StructType implements Type {
  /**
   * What follows the closing brace, and the overlay.
   *
   * @param align 0 if not given
   * @param size 0 if not given
   * @param overlayField the index of the {@code out_overlay} field, or 0
   */
  public record Attributes(boolean packed, long align, long size, int overlayField) {
    public static final Attributes NONE = new Attributes(false, 0, 0, 0);
  }

  private final String name;
  private final Supplier<Long> size = Suppliers.memoize(() -> Layout.fixedSize(this));
  private final Supplier<Long> alignment = Suppliers.memoize(() -> Alignments.of(this));
  private List<Field> fields = List.of();
  private Attributes attributes = Attributes.NONE;

  /** An instance of a template is named with its arguments, as in {@code nlattr[1, int8]}. */
  public StructType(String name) {
    this.name = name;
  }

  public StructType define(List<Field> fields, Attributes attributes) {
    checkState(this.fields.isEmpty(), "struct %s is already defined", name);
    this.fields = List.copyOf(fields);
    this.attributes = attributes;
    return this;
  }

  public List<Field> fields() {
    return fields;
  }

  public Attributes attributes() {
    return attributes;
  }

  /** The index of the named field, or -1. */
  public int indexOf(String field) {
    return Fields.indexOf(fields, field);
  }

  /** The direction of a field in a struct that flows in the {@code enclosing} direction. */
  public Direction directionOf(int field, Direction enclosing) {
    int overlay = attributes.overlayField();
    if (overlay == 0) {
      return fields.get(field).directionWithin(enclosing);
    }
    return field < overlay ? Direction.IN : Direction.OUT;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long size() {
    return size.get();
  }

  @Override
  public long alignment() {
    return alignment.get();
  }

  @Override
  public String toString() {
    return name;
  }
}
