package syzdiff.prog.hints;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import syzdiff.prog.linux.Neutralizer;
import syzdiff.prog.linux.SpecialStructs;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.Conditions;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Site;
import syzdiff.prog.program.Validation;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.ProcType;

/** Puts the operand that the kernel wanted in place of the one that the program supplied. */
public final class Hints {
  /** More would take the guest several seconds for one call. */
  private static final int MAX_MUTANTS = 256;

  /** What the kernel compares is nearly always in a buffer's header. */
  private static final int SEARCHED_BYTES = 256;

  /** A blank buffer matches a comparison with zero everywhere, so only its start is tried. */
  private static final int SEARCHED_ZERO_BYTES = 16;

  /** A single bit is a part of nearly every number. */
  private static final int MIN_BIT_FIELD_BITS = 2;

  /** {@code promise} says how unlikely it is that the match is chance, and that luck finds it. */
  private record Hint(Site site, Supplier<Arg> replacement, int promise) {}

  private final Replacements replacements;
  private final List<Hint> hints = new ArrayList<>();

  private Hints(List<Operands> comparisons) {
    replacements = new Replacements(comparisons);
  }

  /** Distinct programs that each differ in one value of the call, the most promising first. */
  public static List<Program> mutants(Program program, int call, List<Operands> comparisons) {
    Call original = program.call(call);
    Hints search = new Hints(comparisons);
    List<Site> sites =
        Site.all(original).stream()
            .filter(
                site -> site.arg().direction() != Direction.OUT && !SpecialStructs.encloses(site))
            .toList();
    sites.forEach(search::search);
    if (search.hints.isEmpty()) {
      sites.forEach(site -> search.searchBitFields(site, comparisons));
    }
    return search.hints.stream()
        .sorted(Comparator.comparingInt(Hint::promise).reversed())
        .map(hint -> Conditions.fix(hint.site().replace(hint.replacement().get())))
        .map(changed -> Neutralizer.apply(changed))
        .filter(changed -> !changed.equals(original) && Validation.problem(changed).isEmpty())
        .distinct()
        .limit(MAX_MUTANTS)
        .map(changed -> program.withCall(call, changed))
        .toList();
  }

  private void search(Site site) {
    if (site.arg() instanceof NumberArg number
        && !(number.type() instanceof ProcType || number.type() instanceof ChecksumType)) {
      searchNumber(site, number);
    } else if (site.arg() instanceof DataArg data
        && data.type().values().isEmpty()
        && (data.type().kind() == BufferType.Kind.BLOB
            || data.type().kind() == BufferType.Kind.STRING)) {
      searchData(site, data);
    }
  }

  private void searchNumber(Site site, NumberArg arg) {
    IntFormat format = arg.type().format();
    // Another constant mostly turns the call into one that has a description of its own.
    int bonus = arg.type() instanceof ConstType ? -Long.SIZE : Byte.SIZE;
    for (int width : Replacements.WIDTHS) {
      long seen = Replacements.low(arg.value(), width);
      if (width <= format.size()) {
        for (long wanted : replacements.of(seen, width)) {
          long value = format.truncate(arg.value() - seen + wanted);
          hints.add(new Hint(site, () -> arg.withValue(value), promise(seen, wanted) + bonus));
        }
      }
    }
  }

  /** Parts of numbers match by chance too often to be tried beside whole ones. */
  private void searchBitFields(Site site, List<Operands> comparisons) {
    if (site.arg() instanceof NumberArg arg
        && (arg.type() instanceof IntType || arg.type() instanceof LengthType)) {
      for (Operands operands : comparisons) {
        if (Long.bitCount(operands.seen()) >= MIN_BIT_FIELD_BITS
            && !Replacements.isKernelAddress(operands.wanted())) {
          for (long value : BitFields.replacements(arg.value(), operands)) {
            long fitted = arg.type().format().truncate(value);
            hints.add(new Hint(site, () -> arg.withValue(fitted), 0));
          }
        }
      }
    }
  }

  private void searchData(Site site, DataArg arg) {
    byte[] data = arg.data();
    for (int width : Replacements.WIDTHS) {
      for (int i = 0; i + width <= Math.min(data.length, SEARCHED_BYTES); i++) {
        int offset = i;
        long seen = Bytes.get(data, offset, width);
        if (seen != 0 || (offset < SEARCHED_ZERO_BYTES && offset % Math.max(width, 4) == 0)) {
          for (long wanted : replacements.of(seen, width)) {
            hints.add(
                new Hint(site, () -> patched(arg, offset, width, wanted), promise(seen, wanted)));
          }
        }
      }
    }
  }

  private static Arg patched(DataArg arg, int offset, int width, long value) {
    byte[] data = arg.data().clone();
    Bytes.put(data, offset, width, value);
    return arg.withData(data);
  }

  private static int promise(long seen, long wanted) {
    return 2 * irregularity(seen) + irregularity(wanted);
  }

  /**
   * The changes between neighbouring bits: few for small numbers and masks, many for magic ones.
   */
  private static int irregularity(long value) {
    return Long.bitCount(value ^ value >> 1);
  }
}
