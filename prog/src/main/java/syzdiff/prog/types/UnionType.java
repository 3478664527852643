package syzdiff.prog.types;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.Supplier;

/** A union. Like a {@link StructType}, it is made first and defined later. */
public final class UnionType implements Type {
  private static final String CONDITIONAL = "if[]";

  private final String name;
  private final Supplier<Long> size = Suppliers.memoize(this::computeSize);
  private final Supplier<Long> alignment = Suppliers.memoize(() -> Alignments.of(this));
  private List<Field> options = List.of();
  private boolean varlen;
  private long declaredSize;

  public UnionType(String name) {
    this.name = name;
  }

  /** The type of a conditional struct field: {@code @value} if it holds, else {@code @void}. */
  public static UnionType conditional(Type type, Condition condition) {
    Condition fails =
        new Condition.Binary(Condition.Operator.EQUAL, condition, new Condition.Literal(0));
    return new UnionType(CONDITIONAL)
        .define(
            List.of(
                new Field("value", type, null, condition),
                new Field("void", BufferType.VOID, null, fails)),
            true,
            0);
  }

  /** Sets the options. {@code size} is that of the attribute, or 0. */
  public UnionType define(List<Field> options, boolean varlen, long size) {
    checkState(this.options.isEmpty(), "union %s is already defined", name);
    this.options = List.copyOf(options);
    this.varlen = varlen;
    this.declaredSize = size;
    return this;
  }

  public List<Field> options() {
    return options;
  }

  /** The index of the named option, or -1. */
  public int indexOf(String option) {
    return Fields.indexOf(options, option);
  }

  /** Whether this only wraps a conditional field, and so is invisible to paths. */
  public boolean isConditionalField() {
    return name.equals(CONDITIONAL);
  }

  /** The first option; but the last where there are conditions, since it is the fallback. */
  public int defaultOption() {
    return options.getFirst().condition() == null ? 0 : options.size() - 1;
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

  private long computeSize() {
    if (varlen) {
      return VARIABLE;
    }
    long largest = declaredSize;
    for (Field option : options) {
      if (option.type().isVariable()) {
        return declaredSize == 0 ? VARIABLE : declaredSize;
      }
      largest = Math.max(largest, option.type().size());
    }
    return largest;
  }

  @Override
  public String toString() {
    return name;
  }
}
