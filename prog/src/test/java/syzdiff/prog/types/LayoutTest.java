package syzdiff.prog.types;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The expected figures are those of gcc for the same structs. */
class LayoutTest {
  private static final StructType.Attributes PACKED = new StructType.Attributes(true, 0, 0, 0);

  @Test
  void fieldsAreAlignedAndTheTailIsPadded() {
    StructType struct = struct(StructType.Attributes.NONE, whole(1), whole(8), whole(2));
    assertThat(layout(struct).offset(1)).isEqualTo(8);
    assertThat(struct.size()).isEqualTo(24);
  }

  @Test
  void packedStructsHaveNoGapsUnlessAligned() {
    assertThat(struct(PACKED, whole(1), whole(8)).size()).isEqualTo(9);
    assertThat(struct(new StructType.Attributes(true, 4, 0, 0), whole(1), whole(8)).size())
        .isEqualTo(12);
  }

  @Test
  void bitfieldsShareAUnitWithWhatPrecedesThem() {
    StructType struct =
        struct(StructType.Attributes.NONE, whole(1), bits(4, 10), bits(4, 20), whole(1));
    Layout layout = layout(struct);
    assertThat(List.of(layout.offset(1), layout.offset(2), layout.offset(3)))
        .containsExactly(0L, 4L, 7L);
    assertThat(List.of(layout.bitOffset(1), layout.bitOffset(2))).containsExactly(8, 0);
    assertThat(struct.size()).isEqualTo(8);
  }

  @Test
  void packedBitfieldsMayStraddleUnits() {
    StructType struct = struct(PACKED, bits(4, 20), bits(4, 20));
    assertThat(layout(struct).offset(1) * 8 + layout(struct).bitOffset(1)).isEqualTo(20);
    assertThat(struct.size()).isEqualTo(5);
  }

  @Test
  void anOverlayStartsAgainAtZero() {
    StructType struct =
        struct(new StructType.Attributes(false, 0, 0, 2), whole(4), whole(4), whole(2));
    assertThat(layout(struct).offset(2)).isZero();
    assertThat(struct.size()).isEqualTo(8);
    assertThat(struct.directionOf(2, Direction.INOUT)).isEqualTo(Direction.OUT);
  }

  @Test
  void aStructMayHoldAnArrayOfItself() {
    StructType node = new StructType("node");
    node.define(
        List.of(
            new Field("id", whole(4)),
            new Field("children", new ArrayType(node, 0, Type.UNBOUNDED))),
        StructType.Attributes.NONE);
    assertThat(node.isVariable()).isTrue();
    assertThat(node.alignment()).isEqualTo(4);
  }

  private static Type whole(int size) {
    return bits(size, 0);
  }

  private static Type bits(int size, int width) {
    return new IntType("int", new IntFormat(size, IntFormat.Encoding.NATIVE, width), null);
  }

  private static StructType struct(StructType.Attributes attributes, Type... types) {
    return new StructType("s")
        .define(Stream.of(types).map(type -> new Field("f", type)).toList(), attributes);
  }

  private static Layout layout(StructType struct) {
    return new Layout(struct, i -> struct.fields().get(i).type().size());
  }
}
