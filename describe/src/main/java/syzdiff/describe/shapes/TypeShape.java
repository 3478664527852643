package syzdiff.describe.shapes;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;

/** A syzlang type, with a value that the handler is likely to accept. Sizes are in bytes. */
@Internal
public sealed interface TypeShape {
  /** How likely an integer is to be accepted if it is not among the listed values. */
  enum Listing {
    /** The values are only worth trying. */
    OPEN,
    CLOSED
  }

  /** An integer. Seeds tell one from another by identity. */
  record Scalar(
      String name,
      long size,
      boolean bigEndian,
      List<Long> values,
      Listing listing,
      long usual,
      List<Long> boundaries)
      implements TypeShape {

    public static Scalar any(long size, long usual) {
      return new Scalar("", size, false, List.of(), Listing.OPEN, usual, List.of());
    }

    /** The first value is the usual one. */
    public static Scalar oneOf(String name, long size, List<Long> values) {
      return new Scalar(name, size, false, values, Listing.CLOSED, values.getFirst(), List.of());
    }

    public Scalar inNetworkOrder() {
      return new Scalar(name, size, true, values, listing, usual, boundaries);
    }
  }

  record Constant(long size, long value) implements TypeShape {}

  /** {@code max} is 0 if any length will do; a seed has {@code usual} bytes. */
  record Blob(long min, long max, long usual) implements TypeShape {
    public static final Blob ANY = new Blob(0, 0, 64);

    public static Blob of(long size) {
      return new Blob(size, size, size);
    }
  }

  record Padding(long size) implements TypeShape {}

  /** One of some strings; {@code size} is 0 if it is as long as the string. */
  record Strings(String name, List<String> values, long size, boolean terminated)
      implements TypeShape {}

  /** A file of the guest that matches any of the patterns. */
  record Glob(List<String> patterns) implements TypeShape {}

  /** {@code direction} is "in", "out" or "inout". */
  record Reference(String direction, TypeShape target) implements TypeShape {}

  /** The size of a sibling, in bytes or in elements. */
  record Length(String sibling, boolean bytes, long size) implements TypeShape {}

  /** A resource that the call takes or, with {@code made}, stores. */
  record Handle(String resource, boolean made) implements TypeShape {}

  /** {@code count} is 0 for a few. */
  record Repetition(TypeShape element, long count) implements TypeShape {}

  record Part(String name, TypeShape shape) {}

  /** Packed, so its padding is among the parts. */
  record Structure(String name, List<Part> parts) implements TypeShape {}

  /** A union. A seed has its first option. */
  record Alternatives(String name, List<Part> options, long size) implements TypeShape {}

  /** A type that is written out, with its value in a seed. */
  record Verbatim(String type, String value) implements TypeShape {}

  static TypeShape constant(long value) {
    return new Constant(Long.BYTES, value);
  }

  /** This shape and those within it that a seed has. */
  default Stream<TypeShape> inSeed() {
    Stream<TypeShape> inner =
        switch (this) {
          case Reference reference -> Stream.of(reference.target);
          case Repetition repetition -> Stream.of(repetition.element);
          case Structure structure -> structure.parts.stream().map(Part::shape);
          case Alternatives union -> Stream.of(union.options.getFirst().shape);
          default -> Stream.empty();
        };
    return Stream.concat(Stream.of(this), inner.flatMap(TypeShape::inSeed));
  }
}
