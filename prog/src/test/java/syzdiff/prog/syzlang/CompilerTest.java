package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.ChecksumType;
import syzdiff.prog.types.Condition;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.FlagsType;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.IntType;
import syzdiff.prog.types.LengthType;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Resource;
import syzdiff.prog.types.ResourceType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

class CompilerTest {
  private static final String COMMON =
      """
      define FOUR 4
      resource handle[int32]: -1, FOUR
      resource lock[handle]: 7
      low = 1, 2
      all = low, FOUR, 1
      zero = 0
      colours = "red", "green"
      type port proc[20000, 4, int16be]
      type bounded[TYPE, MAX] TYPE[0:MAX]
      type tagged[TAG, BODY] {
        size len[parent, int16]
        tag const[TAG, int16]
        body BODY
      } [packed, align[4]]
      """;

  private static Type pointee(String type, String declarations) {
    Target target =
        Sources.compile(COMMON + declarations + "\nsyz_f(p ptr[in, " + type + "], n intptr)");
    return ((PointerType) target.syscalls().getFirst().args().getFirst().type()).element();
  }

  private static Type type(String type) {
    return pointee(type, "");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          int8; 1
          int32be; 4
          boolptr; 8
          fileoff[int16]; 2
          lock; 4
          port; 2
          void; 0
          vma64[2-4]; 8
          ptr64[out, int8]; 8
          fmt[dec, handle]; 20
          fmt[hex, flags[all]]; 18
          fmt[oct, int8]; 23
          array[int32, FOUR]; 16
          array[int8, PTR_SIZE]; 8
          array[int8, 2:3]; -1
          string["abc"]; 4
          stringnoz[`00ff`]; 2
          string[colours]; -1
          string[colours, 16]; 16
          string[filename, 9]; 9
          filename; -1
          glob["/sys/**/*:-/sys/power"]; -1
          text[x86_64]; -1
          compressed_image; -1
          optional[int8]; -1
          tagged[1, int8]; 8
          tagged[FOUR, tagged[2, int64]]; 16
          """)
  void typesHaveTheirSizes(String type, long size) {
    assertThat(type(type).size()).isEqualTo(size);
  }

  @Test
  void integersTakeRangesValuesAndFlags() {
    assertThat(type("int16[-2:'a', 3]"))
        .isEqualTo(new IntType("int16", IntFormat.INT16, new IntType.Range(-2, 97, 3)));
    assertThat(type("bounded[int8, FOUR]"))
        .isEqualTo(new IntType("int8", IntFormat.INT8, new IntType.Range(0, 4, 1)));
    assertThat(type("int8[0x10]")).isEqualTo(new ConstType(IntFormat.INT8, 16));
    assertThat(type("const[-1, int16]")).isEqualTo(new ConstType(IntFormat.INT16, 0xffff));
    assertThat(type("int32[all]")).isEqualTo(type("flags[all, int32]"));
    assertThat(type("flags[zero, int8]")).isEqualTo(new ConstType(IntFormat.INT8, 0));
  }

  @Test
  void nestedFlagsAreFlattenedAndKeepTheirNames() {
    assertThat(((FlagsType) type("flags[all, int8]")).flags())
        .containsExactly(
            new FlagsType.Flag("", 1), new FlagsType.Flag("", 2), new FlagsType.Flag("FOUR", 4));
  }

  @Test
  void stringsAreTerminatedAndPadded() {
    assertThat(((BufferType) type("string[colours, 6]")).values())
        .containsExactly("red\0\0\0", "green\0");
    assertThat(((BufferType) type("array[const[0xaa, int8], 2]")).values())
        .containsExactly("\252\252");
  }

  @Test
  void resourcesInheritFormatAndSpecialValues() {
    ResourceType lock = (ResourceType) type("lock[opt]");
    assertThat(lock.optional()).isTrue();
    assertThat(lock.resource().root().name()).isEqualTo("handle");
    assertThat(lock.resource().specialValues()).containsExactly(-1L, 4L, 7L);
  }

  @Test
  void structsKeepBitfieldsDirectionsAndOverlays() {
    StructType struct =
        (StructType)
            pointee(
                "s",
                """
                s {
                  a int32:3[0:5]
                  b flags[all, int32:5] (inout)
                  next ptr[in, s, opt]
                  c bytesize4[syscall:p, int8]
                  sum csum[s, pseudo, 6, int16be]
                  made lock (out_overlay)
                } [size[32]]
                """);
    assertThat(((IntType) struct.fields().getFirst().type()).format().bitfield()).isEqualTo(3);
    assertThat(struct.fields().get(1).direction()).isEqualTo(Direction.INOUT);
    assertThat(((PointerType) struct.fields().get(2).type()).element()).isSameAs(struct);
    assertThat(struct.fields().get(3).type())
        .isEqualTo(new LengthType(IntFormat.INT8, LengthType.Unit.BYTES4, List.of("syscall", "p")));
    assertThat(((ChecksumType) struct.fields().get(4).type()).protocol()).isEqualTo(6);
    assertThat(struct.attributes()).isEqualTo(new StructType.Attributes(false, 0, 32, 5));
  }

  @Test
  void bitwiseAndBindsTighterThanComparisonAndThatThanOr() {
    StructType struct =
        (StructType) pointee("s", "s {\n a int8\n b int8 (if[value[a] & 3 == 1 || 0])\n}");
    Condition masked =
        new Condition.Binary(
            Condition.Operator.BIT_AND,
            new Condition.Value(List.of("a")),
            new Condition.Literal(3));
    Condition compared =
        new Condition.Binary(Condition.Operator.EQUAL, masked, new Condition.Literal(1));
    assertThat(((UnionType) struct.fields().getLast().type()).options().getFirst().condition())
        .isEqualTo(new Condition.Binary(Condition.Operator.OR, compared, new Condition.Literal(0)));
  }

  @Test
  void callsHaveNumbersResultsAndAttributes() {
    Syscall call =
        Sources.compile(
                COMMON
                    + "define __NR_grab 470\r\n"
                    + "grab$fast(at fileoff, n len[at]) lock (timeout[FOUR], no_generate, fsck[\"x\"])\r\n")
            .syscall("grab$fast")
            .orElseThrow();
    assertThat(call.number()).isEqualTo(470);
    assertThat(call.args()).extracting(arg -> arg.type().size()).containsExactly(8L, 8L);
    assertThat(call.outputs()).extracting(Resource::name).containsExactly("lock");
    assertThat(call.attributes().timeoutMillis()).isEqualTo(4);
    assertThat(call.attributes().flags()).containsExactly(CallAttributes.Flag.NO_GENERATE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          1 + 2 * 3; 7
          (1UL << 4) | FOUR; 20
          ~0 & 0xff  # a comment; 255
          BIT(5) - 010; 24
          _IO('T', 1); 0x5401
          _IOWR('T', 2, 16); 0xc0105402
          """)
  void definesAreEvaluated(String expression, String value) {
    assertThat(Sources.compile(COMMON + "define X " + expression).constants())
        .containsEntry("X", Long.decode(value));
  }
}
