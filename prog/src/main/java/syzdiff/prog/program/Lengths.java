package syzdiff.prog.program;

import java.util.IdentityHashMap;
import java.util.OptionalLong;
import java.util.function.Predicate;
import syzdiff.prog.types.LengthType;

/** Computes length arguments. */
public final class Lengths {
  private Lengths() {}

  /** Makes every length right. */
  public static Call assign(Call call) {
    return assign(call, arg -> true);
  }

  /** Makes the chosen lengths right. {@code which} is given the call's own argument objects. */
  public static Call assign(Call call, Predicate<NumberArg> which) {
    // Each element of a long array may hold the size of the whole.
    IdentityHashMap<Arg, Long> sizes = new IdentityHashMap<>(4);
    return Site.rewrite(
        call,
        site ->
            site.arg() instanceof NumberArg arg
                    && arg.type() instanceof LengthType type
                    && which.test(arg)
                ? arg.withValue(measure(site, type, sizes).orElse(arg.value()))
                : site.arg());
  }

  /** Empty where the target is squashed or not there, so that the length stays as it is. */
  private static OptionalLong measure(
      Site length, LengthType type, IdentityHashMap<Arg, Long> sizes) {
    Site target = ArgPaths.resolve(length, type.path()).orElse(null);
    if (target == null) {
      return OptionalLong.empty();
    }
    Arg arg = ArgPaths.content(target).arg();
    if (arg instanceof PointerArg pointer && type.unit() != LengthType.Unit.OFFSET) {
      return pointer.isSquashed() ? OptionalLong.empty() : OptionalLong.of(0);
    }
    long bytes = arg instanceof VmaArg vma ? vma.length() : sizes.computeIfAbsent(arg, Arg::size);
    return OptionalLong.of(
        switch (type.unit()) {
          case ELEMENTS -> arg instanceof ArrayArg array ? array.elements().size() : bytes;
          case BITS -> bytes * Byte.SIZE;
          case BYTES -> bytes;
          case BYTES2 -> bytes / 2;
          case BYTES4 -> bytes / 4;
          case BYTES8 -> bytes / 8;
          case OFFSET -> offset(target);
        });
  }

  private static long offset(Site field) {
    Site parent = field.parent();
    return parent != null && parent.arg() instanceof StructArg struct
        ? struct.layout().offset(field.index())
        : 0;
  }
}
