package syzdiff.describe.shapes;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import syzdiff.describe.handlers.UserInput;
import syzdiff.describe.handlers.UserInput.Use;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.prog.api.Internal;

/** Gives a C type its shape, refined by what a handler does with each member. */
@Internal
public final class Layouts {
  private static final int MAX_DEPTH = 6;

  /** Longer arrays are bytes, which are cheaper to generate and to mutate. */
  private static final int MAX_ELEMENTS = 16;

  private static final Pattern RESERVED =
      Pattern.compile("_*(pad|padding|reserved|resv|rsvd|unused|spare)_?\\d*");
  private static final Pattern DESCRIPTOR = Pattern.compile("(.*_)?fd");
  private static final Pattern POINTER = Pattern.compile("(.*_)?(u?ptr|pointer)");
  private static final List<String> NAMES = List.of("syz0", "syz1", "lo");

  /** The resources of one interface. */
  public interface Resources {
    /** The resource of an integer, or of a descriptor that the kernel stores. */
    Optional<TypeShape.Handle> of(String name, long size, UserInput input);
  }

  private final Resources resources;
  private final int addressFamily;
  private int depth;

  /** {@code addressFamily} is that of the socket, or 0. */
  public Layouts(Resources resources, int addressFamily) {
    this.resources = resources;
    this.addressFamily = addressFamily;
  }

  /**
   * The memory behind a pointer.
   *
   * @param declared the type to assume if the handler is not seen to copy any
   */
  public TypeShape pointee(String name, CType declared, UserInput pointer) {
    UserInput input = pointer.pointee().orElseGet(UserInput::untouched);
    CType type = input.type().size() >= declared.size() ? input.type() : declared;
    if (input.is(Use.STRING)) {
      return new TypeShape.Strings("names", NAMES, 0, true);
    }
    if (type.size() <= 1
        && !(type instanceof CType.Int && input.isTouched() && input.is(Use.READ))) {
      return TypeShape.Blob.ANY;
    }
    if (declared.size() == 0
        && type instanceof CType.Array buffer
        && buffer.element().size() == 1) {
      // The handler's buffer tells only how much is too much.
      return new TypeShape.Blob(0, 2 * buffer.size(), buffer.size());
    }
    if (type instanceof CType.Struct struct && struct.name().equals("sockaddr")) {
      return InternetAddresses.either(addressFamily, 0);
    }
    TypeShape shape = of(type instanceof CType.Struct ? name : name + "_value", type, input);
    return pointer.is(Use.EXTENDED)
            && declared.size() <= input.type().size()
            && !(shape instanceof TypeShape.Handle)
            && !endsOpen(type)
        ? new TypeShape.Structure(
            name + "_with_data",
            List.of(new Part("head", shape), new Part("data", TypeShape.Blob.ANY)))
        : shape;
  }

  /** "in", "out" or "inout", by the copies that the handler makes; else {@code otherwise}. */
  public static String direction(UserInput pointer, String otherwise) {
    boolean in = pointer.pointeeIs(Use.COPIED_IN);
    boolean out = pointer.pointeeIs(Use.COPIED_OUT);
    return out ? (in || otherwise.startsWith("in") ? "inout" : "out") : in ? "in" : otherwise;
  }

  public TypeShape of(String name, CType type, UserInput input) {
    if (depth >= MAX_DEPTH) {
      return TypeShape.Blob.of(Math.max(1, type.size()));
    }
    depth++;
    TypeShape shape =
        switch (type) {
          case CType.Struct struct ->
              InternetAddresses.ofStruct(name, struct, addressFamily)
                  .orElseGet(() -> aggregate(name, struct, input));
          case CType.Array array -> array(name, array, input);
          case CType.Pointer pointer -> pointer(name, pointer.target(), input);
          default -> integer(name, type, input);
        };
    depth--;
    return shape;
  }

  private TypeShape pointer(String name, CType target, UserInput input) {
    String direction = direction(input, input.pointee().isPresent() ? "out" : "inout");
    // A struct that points to its own kind would never end.
    CType declared = depth > 3 ? new CType.Opaque() : target;
    return new TypeShape.Reference(direction, pointee(name, declared, input));
  }

  private TypeShape integer(String name, CType type, UserInput input) {
    long size = type.size();
    if (Long.bitCount(size) != 1 || size > Long.BYTES) {
      return TypeShape.Blob.of(Math.max(1, size));
    }
    if (size == Long.BYTES
        && (input.pointee().isPresent()
            || (POINTER.matcher(name).matches() && !input.isArgument()))) {
      return pointer(name, new CType.Opaque(), input);
    }
    Optional<TypeShape.Handle> handle = resources.of(name, size, input);
    if (handle.isPresent()) {
      return handle.get();
    }
    if (RESERVED.matcher(name).matches()) {
      return new TypeShape.Constant(size, 0);
    }
    return InternetAddresses.ofInteger(name, type).orElseGet(() -> Integers.of(name, type, input));
  }

  /** Whether an integer is a descriptor that the program provides. */
  public static boolean takesDescriptor(String name, UserInput input) {
    return input.is(Use.DESCRIPTOR)
        || input.is(Use.EVENT_DESCRIPTOR)
        || (DESCRIPTOR.matcher(name).matches() && !input.is(Use.ASSIGNED) && !input.isArgument());
  }

  private TypeShape array(String name, CType.Array array, UserInput input) {
    if (array.size() > 0 && RESERVED.matcher(name).matches()) {
      return new TypeShape.Padding(array.size());
    }
    if (array.element().size() <= 1 || array.count() > MAX_ELEMENTS) {
      if (array.element().size() == 1 && name.endsWith("name") && array.count() >= 8) {
        return new TypeShape.Strings("names", NAMES, array.count(), true);
      }
      return array.size() == 0 ? TypeShape.Blob.ANY : TypeShape.Blob.of(array.size());
    }
    return new TypeShape.Repetition(of(name, array.element(), input.member("[]")), array.count());
  }

  private TypeShape aggregate(String place, CType.Struct struct, UserInput input) {
    String name = struct.name().isEmpty() ? place : struct.name();
    List<CType.Member> members =
        struct.members().stream()
            .filter(member -> member.bits() == 0)
            .filter(
                m -> m.type().size() > 0 || (!struct.isUnion() && depth <= 2 && endsOpen(m.type())))
            .toList();
    if (members.isEmpty()) {
      return TypeShape.Blob.of(Math.max(1, struct.size()));
    }
    if (struct.isUnion()) {
      List<CType.Member> used = members.stream().filter(m -> isUsed(m, input)).toList();
      List<Part> options =
          (used.isEmpty() ? members : used).stream().map(m -> part(m, members, input)).toList();
      return new TypeShape.Alternatives(name, options, struct.size());
    }
    List<Part> parts = new ArrayList<>();
    long end = 0;
    for (CType.Member member : members) {
      boolean flexible = member.type().size() == 0;
      if (flexible && !member.equals(members.getLast())) {
        continue;
      }
      gap(struct, end, member.offset()).ifPresent(parts::add);
      Part part = part(member, members, input);
      parts.add(
          length(member, members, input).map(each -> new Part(part.name(), each)).orElse(part));
      end = flexible ? struct.size() : member.offset() + member.type().size();
    }
    gap(struct, end, struct.size()).ifPresent(parts::add);
    parts.replaceAll(part -> isMeasured(part, parts) ? several(part) : part);
    return new TypeShape.Structure(name, parts);
  }

  private static boolean isMeasured(Part part, List<Part> siblings) {
    return siblings.stream()
        .anyMatch(each ->
            each.shape() instanceof TypeShape.Length length
                && length.sibling().equals(part.name()));
  }

  /** A pointer with a length beside it points to an array. */
  private static Part several(Part part) {
    return part.shape() instanceof TypeShape.Reference(String direction, TypeShape target)
            && (target instanceof TypeShape.Scalar || target instanceof TypeShape.Structure)
        ? new Part(
            part.name(), new TypeShape.Reference(direction, new TypeShape.Repetition(target, 0)))
        : part;
  }

  private Part part(CType.Member member, List<CType.Member> siblings, UserInput owner) {
    boolean anonymous = member.name().isEmpty();
    String name =
        anonymous ? "part" + siblings.indexOf(member) : SyzlangFile.partName(member.name());
    // What is nested has a fixed size, so its flexible array is left out.
    int outer = depth;
    depth =
        member.type() instanceof CType.Struct && endsOpen(member.type())
            ? Math.max(depth, 2)
            : depth;
    TypeShape shape = of(name, member.type(), anonymous ? owner : owner.member(member.name()));
    depth = outer;
    return new Part(name, shape);
  }

  private static boolean isUsed(CType.Member member, UserInput owner) {
    return (member.name().isEmpty() && member.type() instanceof CType.Struct inner)
        ? inner.members().stream().anyMatch(each -> isUsed(each, owner))
        : owner.member(member.name()).isTouched();
  }

  /** The bytes between two members are padding, unless bit fields lie there. */
  private static Optional<Part> gap(CType.Struct struct, long from, long to) {
    boolean bitFields =
        struct.members().stream()
            .anyMatch(m -> m.bits() > 0 && m.offset() >= from && m.offset() < to);
    TypeShape shape = bitFields ? TypeShape.Blob.of(to - from) : new TypeShape.Padding(to - from);
    return to > from ? Optional.of(new Part("at_" + from, shape)) : Optional.empty();
  }

  /** By the copy that the member sizes or, where only one sibling has no size, by its name. */
  private static Optional<TypeShape> length(
      CType.Member member, List<CType.Member> siblings, UserInput owner) {
    if (!(member.type() instanceof CType.Int)) {
      return Optional.empty();
    }
    UserInput input = owner.member(member.name());
    List<CType.Member> unsized =
        siblings.stream()
            .filter(each ->
                each.type() instanceof CType.Pointer
                    || (each.type().size() == 0 && each.equals(siblings.getLast()))
                    || (each.type().size() == Long.BYTES
                        && owner.member(each.name()).pointee().isPresent()))
            .toList();
    boolean byName =
        unsized.size() == 1
            && siblings.stream()
                .filter(each -> Integers.isAmount(each.name()))
                .toList()
                .equals(List.of(member));
    return unsized.stream()
        .filter(
            each -> !each.equals(member) && (byName || input.measures(owner.member(each.name()))))
        .findFirst()
        .map(each ->
            new TypeShape.Length(
                SyzlangFile.partName(each.name()),
                input.measures(owner.member(each.name()))
                    ? input.measuresBytes()
                    : member.name().contains("size"),
                member.type().size()));
  }

  private static boolean endsOpen(CType type) {
    return switch (type) {
      case CType.Array array -> array.count() == 0 && array.element().size() > 0;
      case CType.Struct struct ->
          !struct.members().isEmpty() && endsOpen(struct.members().getLast().type());
      default -> false;
    };
  }
}
