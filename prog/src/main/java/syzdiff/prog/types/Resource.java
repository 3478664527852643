package syzdiff.prog.types;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A kind of value that one call makes and another takes, such as a file descriptor. */
public final class Resource {
  private final String name;
  private final @Nullable Resource parent;
  private final IntFormat format;
  private final List<Long> specialValues;

  /** {@code ownValues} are those of this declaration; the parent's are inherited. */
  public Resource(String name, @Nullable Resource parent, IntFormat format, List<Long> ownValues) {
    this.name = name;
    this.parent = parent;
    this.format = format;
    Stream<Long> inherited = parent == null ? Stream.empty() : parent.specialValues.stream();
    this.specialValues = Stream.concat(inherited, ownValues.stream()).distinct().toList();
  }

  public String name() {
    return name;
  }

  public @Nullable Resource parent() {
    return parent;
  }

  public IntFormat format() {
    return format;
  }

  /** Values that need no creator, such as -1 or AT_FDCWD. */
  public List<Long> specialValues() {
    return specialValues;
  }

  /** What stands in for a resource whose creator failed or is missing. */
  public long defaultValue() {
    return specialValues.isEmpty() ? 0 : specialValues.getFirst();
  }

  /** Whether this is {@code other} or a more specific kind of it. */
  public boolean isA(Resource other) {
    for (Resource kind = this; kind != null; kind = kind.parent) {
      if (kind.equals(other)) {
        return true;
      }
    }
    return false;
  }

  /** This kind, its parent and so on. */
  public List<Resource> lineage() {
    List<Resource> kinds = new ArrayList<>();
    for (Resource kind = this; kind != null; kind = kind.parent) {
      kinds.add(kind);
    }
    return kinds;
  }

  /** The most general kind that this is. */
  public Resource root() {
    return parent == null ? this : parent.root();
  }

  @Override
  public String toString() {
    return name;
  }
}
