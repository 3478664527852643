package syzdiff.prog.program;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.prog.testing.Fixtures;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.types.AnyTypes;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Type;

class ProgramTest {
  private static final Program TWO_HANDLES =
      Fixtures.parse(
          """
          r0 = syz_t_open()
          r1 = syz_t_open()
          syz_t_use(r0, 0x0, 0x0)
          syz_t_use(r1, 0x1, 0x0)
          """);

  @Test
  void removingACreatorLeavesDefaultsAndRenumbersTheRest() {
    assertThat(ProgramText.format(TWO_HANDLES.withoutCall(0)))
        .isEqualToIgnoringWhitespace(
            "r0 = syz_t_open() syz_t_use(0xffffffffffffffff, 0x0, 0x0) syz_t_use(r0, 0x1, 0x0)");
  }

  @Test
  void aVariableThatNothingUsesIsDropped() {
    assertThat(TWO_HANDLES.withoutCall(2).calls())
        .extracting(Call::result)
        .containsExactly(Call.NONE, 0, Call.NONE);
  }

  @Test
  void joinedProgramsKeepTheirOwnResources() {
    Program joined = TWO_HANDLES.concat(TWO_HANDLES);
    assertThat(new Dependencies(joined.calls()).withCreators(7).stream()).containsExactly(5, 7);
  }

  @Test
  void lengthsFollowTheirPaths() {
    Call call =
        call("syz_t_message(&(0x7f0000000000)={0x0, 0x0, 0x0, {0x0, 0x0, [0x7, 0x7, 0x7]}}, 0x0)");
    assertThat(Lengths.assign(call))
        .isEqualTo(
            call(
                "syz_t_message(&(0x7f0000000000)={0x18, 0x3, 0x4, {0x18, 0x60, [0x7, 0x7, 0x7]}}, 0x18)"));
  }

  @Test
  void theLengthOfANullPointerIsZero() {
    assertThat(Lengths.assign(call("syz_t_write(0x0, 0x5)")))
        .isEqualTo(call("syz_t_write(0x0, 0x0)"));
  }

  @Test
  void conditionalFieldsFollowTheValueThatTheyTest() {
    Call call = call("syz_t_conditional(&(0x7f0000000000)={0x2, @void, @wide=0x9}, 0x9)");
    Site kind = Site.all(call).get(2);
    Call changed = kind.replace(((NumberArg) kind.arg()).withValue(1));
    assertThat(Validation.problem(changed)).get().asString().contains("extra", "condition");
    assertThat(Lengths.assign(Conditions.fix(changed)))
        .isEqualTo(
            call("syz_t_conditional(&(0x7f0000000000)={0x1, @value=0x0, @narrow=0x0}, 0x6)"));
  }

  @Test
  void aPointeeMayNotRunPastTheDataArea() {
    Call call = call("syz_t_write(&(0x7f0000000000)='abcd', 0x4)");
    Call moved =
        call.withArg(0, ((PointerArg) call.args().getFirst()).withAddress(DataArea.SIZE - 2));
    assertThatThrownBy(() -> Validation.check(new Program(List.of(moved))))
        .hasMessageContainingAll("call 0", "syz_t_write", "outside the data area");
  }

  @ParameterizedTest
  @CsvSource({"./file0, false", "a/../b, false", "/etc, true", "./a/../../b, true"})
  void fileNamesStayInTheSandbox(String name, boolean escapes) {
    BufferType type =
        new BufferType(BufferType.Kind.FILENAME, 0, Type.UNBOUNDED, List.of(), "", true);
    assertThat(FileNames.escapes(DataArg.of(type, Direction.IN, name))).isEqualTo(escapes);
  }

  @Test
  void theAllocatorFillsGapsAndStartsOverWhenFull() {
    Allocator memory = new Allocator();
    memory.reserve(64, 64);
    assertThat(memory.allocate(DataArg.output(AnyTypes.BLOB, 65))).isEqualTo(128);
    assertThat(memory.allocate(DataArg.output(AnyTypes.BLOB, 64))).isZero();
    assertThat(memory.allocate(DataArg.output(AnyTypes.BLOB, DataArea.SIZE))).isZero();
  }

  @Test
  void aDamagedImageDoesNotInflate() {
    assertThat(Images.inflate(new byte[] {1, 2, 3})).isEmpty();
  }

  private static Call call(String text) {
    return Fixtures.parse(text).call(0);
  }
}
