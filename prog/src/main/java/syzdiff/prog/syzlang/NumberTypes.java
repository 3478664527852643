package syzdiff.prog.syzlang;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntFormat.Encoding;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.LengthType.Unit;
import syzdiff.prog.types.NumberType;
import syzdiff.prog.types.ProcType;

/** Compiles the built-in types whose value is a number. */
final class NumberTypes {
  private static final Map<String, IntFormat> INTEGERS =
      Map.of(
          "int8",
          IntFormat.INT8,
          "int16",
          IntFormat.INT16,
          "int32",
          IntFormat.INT32,
          "int64",
          IntFormat.INT64,
          "intptr",
          IntFormat.of(Constants.POINTER_SIZE),
          "int16be",
          new IntFormat(2, Encoding.BIG_ENDIAN, 0),
          "int32be",
          new IntFormat(4, Encoding.BIG_ENDIAN, 0),
          "int64be",
          new IntFormat(8, Encoding.BIG_ENDIAN, 0));

  private static final Map<String, Unit> LENGTHS =
      Map.of(
          "len", Unit.ELEMENTS,
          "bitsize", Unit.BITS,
          "bytesize", Unit.BYTES,
          "bytesize2", Unit.BYTES2,
          "bytesize4", Unit.BYTES4,
          "bytesize8", Unit.BYTES8,
          "offsetof", Unit.OFFSET);

  private final Scope scope;
  private final Values values;
  private final Expansion expansion;

  NumberTypes(Scope scope, Values values, Expansion expansion) {
    this.scope = scope;
    this.values = values;
    this.expansion = expansion;
  }

  static boolean isInteger(String name) {
    return INTEGERS.containsKey(name);
  }

  /**
   * Compiles the use, or gives null if it is no number type.
   *
   * @param inRegister whether the underlying integer may be left out, as for a call's argument
   */
  @Nullable NumberType compile(Use use, boolean inRegister) {
    if (isInteger(use.name())) {
      return integer(use);
    }
    Unit unit = LENGTHS.get(use.name());
    if (unit != null) {
      return new LengthType(base(use, 1, "[target", inRegister), unit, path(use.option(0)));
    }
    return switch (use.name()) {
      case "const" -> constant(base(use, 1, "[value", inRegister), use.option(0));
      case "flags" -> flags(base(use, 1, "[name", inRegister), use.option(0));
      case "proc" -> proc(base(use, 2, "[start, count", inRegister), use);
      case "csum" -> checksum(use);
      default -> null;
    };
  }

  /** The format of a bare integer type, such as {@code int16be} or {@code int8:3}. */
  IntFormat format(Term term) {
    return format(Use.of(term, scope, expansion));
  }

  static List<String> path(Term term) {
    List<Term> links = term instanceof Term.Chain chain ? chain.links() : List.of(term);
    List<String> path = links.stream().map(Term::word).toList();
    if (path.contains("")) {
      throw new Mistake(term.at(), "expected the name of a field but found " + term.spelling());
    }
    return path;
  }

  private IntFormat format(Use use) {
    IntFormat whole = INTEGERS.get(use.name());
    if (whole == null) {
      throw new Mistake(use.at(), "expected an integer type but found " + use.name());
    }
    Term width = use.width();
    if (width == null) {
      return whole;
    }
    long bits = values.integer(width);
    if (bits < 1 || bits > whole.bits()) {
      throw new Mistake(
          width.at(), "a bitfield of " + use.name() + " has 1 to " + whole.bits() + " bits");
    }
    return new IntFormat(whole.size(), whole.encoding(), (int) bits);
  }

  private IntFormat base(Use use, int index, String form, boolean inRegister) {
    use.expectOptions(
        inRegister ? index : index + 1, index + 1, form + (inRegister ? "]" : ", intN]"));
    return use.options().size() > index ? format(use.option(index)) : IntFormat.INT64;
  }

  private NumberType integer(Use use) {
    use.expectOptions(0, 2, "[low:high, step]");
    IntFormat format = format(use);
    if (use.options().isEmpty()) {
      return new IntType(use.name(), format, null);
    }
    Term first = use.option(0);
    if (!(first instanceof Term.Chain)) {
      use.expectOptions(1, 1, "[low:high, step]");
      return values.namesFlags(first) ? flags(format, first) : constant(format, first);
    }
    Values.Range range = values.range(first);
    long step = use.options().size() > 1 ? values.integer(use.option(1)) : 1;
    if (step == 0) {
      throw new Mistake(use.option(1).at(), "the step of a range cannot be 0");
    }
    return new IntType(use.name(), format, new IntType.Range(range.low(), range.high(), step));
  }

  private NumberType constant(IntFormat format, Term value) {
    return new ConstType(format, format.truncate(values.integer(value)));
  }

  private NumberType flags(IntFormat format, Term name) {
    List<FlagsType.Flag> flags = values.integerFlags(name);
    boolean onlyZero = flags.isEmpty() || (flags.size() == 1 && flags.getFirst().value() == 0);
    return onlyZero ? new ConstType(format, 0) : new FlagsType(name.word(), format, flags);
  }

  private NumberType proc(IntFormat format, Use use) {
    long perProcess = values.integer(use.option(1));
    if (perProcess <= 0) {
      throw new Mistake(use.option(1).at(), "each process needs at least one value");
    }
    return new ProcType(format, values.integer(use.option(0)), perProcess, use.optional());
  }

  private NumberType checksum(Use use) {
    boolean pseudo = use.options().size() == 4;
    IntFormat format = base(use, pseudo ? 3 : 2, "[target, kind", false);
    if (!use.option(1).word().equals(pseudo ? "pseudo" : "inet")) {
      throw new Mistake(use.option(1).at(), "a checksum is `inet`, or `pseudo` with a protocol");
    }
    return new ChecksumType(
        format,
        pseudo ? ChecksumType.Kind.PSEUDO : ChecksumType.Kind.INET,
        path(use.option(0)).getFirst(),
        pseudo ? values.integer(use.option(2)) : 0);
  }
}
