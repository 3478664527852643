package syzdiff.prog.types;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One described call. Instances belong to one {@link Target} and compare by identity. */
public final class Syscall {
  private final int id;
  private final String name;
  private final String callName;
  private final long number;
  private final List<Field> args;
  private final @Nullable Resource result;
  private final CallAttributes attributes;
  private final Supplier<ResourceUse> resources = Suppliers.memoize(() -> ResourceUse.of(this));

  /** {@code id} is the index in {@link Target#syscalls}; a pseudo-call's number is ignored. */
  public Syscall(
      int id,
      String name,
      long number,
      List<Field> args,
      @Nullable Resource result,
      CallAttributes attributes) {
    int variant = name.indexOf('$');
    this.id = id;
    this.name = name;
    this.callName = variant < 0 ? name : name.substring(0, variant);
    this.number = number;
    this.args = List.copyOf(args);
    this.result = result;
    this.attributes = attributes;
  }

  public int id() {
    return id;
  }

  /** The name with its variant, such as {@code ioctl$FIONREAD}. */
  public String name() {
    return name;
  }

  /** The name without its variant, such as {@code ioctl}. */
  public String callName() {
    return callName;
  }

  public long number() {
    return number;
  }

  /** Whether the agent implements the call, and not the kernel. */
  public boolean isPseudo() {
    return name.startsWith("syz_");
  }

  public List<Field> args() {
    return args;
  }

  /** The resource that the call returns. */
  public @Nullable Resource result() {
    return result;
  }

  public CallAttributes attributes() {
    return attributes;
  }

  /** The resources that the call cannot do without. */
  public List<Resource> inputs() {
    return resources.get().required();
  }

  /** Every resource that the call can take, required or not. */
  public List<Resource> accepted() {
    return resources.get().accepted();
  }

  /** The resources that the call can make, as its result or through a pointer. */
  public List<Resource> outputs() {
    return resources.get().made();
  }

  /** Whether the call makes such a resource whichever options its arguments take. */
  public boolean alwaysMakes(Resource kind) {
    return resources.get().alwaysMade().stream().anyMatch(made -> made.isA(kind));
  }

  public boolean takesFileName() {
    return resources.get().takesFileName();
  }

  /** The id, so that hash tables of calls iterate in the same order in every run. */
  @Override
  public int hashCode() {
    return id;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public String toString() {
    return name;
  }
}
