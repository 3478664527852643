package syzdiff.describe.kernel;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/**
 * A variable, or a part of one, as vmlinux holds it before boot. What is not there, such as a
 * missing field or the target of a null pointer, is an absent value, which reads as zero and as the
 * empty string. So a chain of steps needs one check, at its end.
 */
@Internal
public final class StaticValue {
  private static final int MAX_STRING = 256;

  private final KernelBinary binary;
  private final CType type;
  private final long address;
  private final int shift;
  private final int bits;

  StaticValue(KernelBinary binary, CType type, long address) {
    this(binary, type, address, 0, 0);
  }

  private StaticValue(KernelBinary binary, CType type, long address, int shift, int bits) {
    this.binary = binary;
    this.type = type;
    this.address = address;
    this.shift = shift;
    this.bits = bits;
  }

  public static StaticValue of(KernelBinary binary, UnitTypes.Variable variable) {
    return new StaticValue(binary, variable.type(), variable.address());
  }

  public CType type() {
    return type;
  }

  public long address() {
    return address;
  }

  public boolean isPresent() {
    return address != 0;
  }

  /** The tag of its struct or union, or empty if it is neither. */
  public String structName() {
    return type instanceof CType.Struct struct ? struct.name() : "";
  }

  /** The same bytes as another type. */
  public StaticValue as(CType other) {
    return new StaticValue(binary, other, address);
  }

  /** A member, also one of an anonymous struct or union inside. */
  public StaticValue field(String name) {
    return type instanceof CType.Struct struct
        ? struct.member(name).map(this::field).orElseGet(this::absent)
        : absent();
  }

  public StaticValue field(CType.Member member) {
    int within = (int) (member.bitOffset() % 8);
    return isPresent()
        ? new StaticValue(binary, member.type(), address + member.offset(), within, member.bits())
        : absent();
  }

  /** An integer, an enum or a pointer; signed types are extended. */
  public long number() {
    int width = bits > 0 ? bits : 8 * (int) Math.min(type.size(), Long.BYTES);
    ByteBuffer bytes = binary.image().read(address, Math.min((shift + width + 7) / 8, Long.BYTES));
    long value = 0;
    for (int i = 0; i < bytes.limit(); i++) {
      value |= (bytes.get(i) & 0xffL) << (8 * i);
    }
    value = value >>> shift << (Long.SIZE - width);
    boolean signed = type instanceof CType.Int number && number.signed();
    return signed ? value >> (Long.SIZE - width) : value >>> (Long.SIZE - width);
  }

  /** The text of a char array, or that which a pointer points to. */
  public String string() {
    return type instanceof CType.Array
        ? binary.image().stringAt(address, type.size() > 0 ? (int) type.size() : MAX_STRING)
        : binary.image().stringAt(number(), MAX_STRING);
  }

  /** What a pointer points to. */
  public StaticValue target() {
    return type instanceof CType.Pointer pointer && binary.isAddress(number())
        ? new StaticValue(binary, pointer.target(), number())
        : absent();
  }

  /** The function or variable that a pointer points to, or into. */
  public Optional<Symbol> symbol() {
    return target().isPresent()
        ? Optional.ofNullable(binary.symbols().at(number()))
        : Optional.empty();
  }

  /** An element of an array, or of the array that a pointer points to. */
  public StaticValue at(long index) {
    StaticValue first = type instanceof CType.Array array ? as(array.element()) : target();
    return first.isPresent()
        ? new StaticValue(binary, first.type, first.address + index * first.type.size())
        : absent();
  }

  /**
   * The elements of an array; for a pointer, those up to the end of the variable it points into.
   */
  public List<StaticValue> elements() {
    long size = at(0).type.size();
    long count =
        type instanceof CType.Array array
            ? array.count()
            : symbol().filter(s -> size > 0).map(s -> (s.end() - number()) / size).orElse(0L);
    return LongStream.range(0, isPresent() ? count : 0).mapToObj(this::at).toList();
  }

  private StaticValue absent() {
    return new StaticValue(binary, new CType.Opaque(), 0);
  }
}
