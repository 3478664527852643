package syzdiff.prog.hints;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Bytes;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Images;
import syzdiff.prog.program.Program;
import syzdiff.prog.random.Dice;
import syzdiff.prog.testing.Fixtures;

class HintsTest {
  @Test
  void theZerosOfABufferGetBytesThatTellTheirOffsets() {
    assertThat(Blobs.marked(Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"4e0000\", 0x3)"), 0))
        .isEqualTo(Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"4e2223\", 0x3)"));
  }

  @Test
  void aBufferGrowsToTheSizeThatTheKernelWants() {
    assertThat(
            Blobs.resized(
                Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"4e\", 0x1)"),
                0,
                List.of(new Operands(1, 3, 4), new Operands(2, 9, 4), new Operands(1, 1 << 20, 4))))
        .containsExactly(Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"4e0000\", 0x3)"));
  }

  @Test
  void aComparedIntegerIsReplaced() {
    assertThat(
            mutants(
                "syz_t_use(0xffffffffffffffff, 0x1, 0x1234)", new Operands(0x1234, 0xcafef00dL, 4)))
        .containsExactly(Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x1, 0xcafef00d)"));
  }

  @Test
  void aSignExtendedOperandMatchesItsNarrowSource() {
    assertThat(mutants("syz_t_use(0xffffffffffffffff, 0x1, 0xfffffffe)", new Operands(-2, -100, 8)))
        .containsExactly(Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x1, 0xffffff9c)"));
  }

  @Test
  void bytesAreFoundInBuffersInEitherOrder() {
    assertThat(
            mutants(
                "syz_t_write(&(0x7f0000000000)=\"ff3412ff1234\", 0x6)",
                new Operands(0x1234, 0xabcd, 2)))
        .containsExactlyInAnyOrder(
            Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"ffcdabff1234\", 0x6)"),
            Fixtures.parse("syz_t_write(&(0x7f0000000000)=\"ff3412ffabcd\", 0x6)"));
  }

  @Test
  void magicNumbersComeFirst() {
    assertThat(
            mutants(
                "syz_t_use(0xffffffffffffffff, 0x1, 0x7)",
                new Operands(1, 2, 4),
                new Operands(7, 0x5a17c0de, 4)))
        .hasSize(2)
        .first()
        .isEqualTo(Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x1, 0x5a17c0de)"));
  }

  @Test
  void anOperandThatWasShiftedOutOfANumberIsPutBack() {
    assertThat(mutants("syz_t_use(0xffffffffffffffff, 0x1, 0x3599)", new Operands(0x35, 0x20, 4)))
        .containsExactly(Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x1, 0x2099)"));
  }

  @Test
  void bitFieldsUndoMasksAndByteOrder() {
    assertThat(BitFields.replacements(0xabcd, new Operands(0xa000, 0x5000, 4))).contains(0x5bcdL);
    assertThat(BitFields.replacements(0xff3412, new Operands(0x1234, 0xbeef, 4)))
        .containsExactly(0xffefbeL);
  }

  @Test
  void kernelAddressesAreNoHints() {
    assertThat(mutants("syz_t_write(0x0, 0x7)", new Operands(7, 0xffff888004c01000L, 8))).isEmpty();
  }

  private static List<Program> mutants(String text, Operands... comparisons) {
    return Hints.mutants(Fixtures.parse(text), 0, List.of(comparisons));
  }

  @Test
  void aValueThatAnEarlierCallStoredIsReplaced() {
    Program program = Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x0, 0x1234)\nsyz_t_nothing()");
    assertThat(stored(program, 1, new Operands(0x1234, 32, 4), new Operands(0, 2, 4)))
        .containsExactly(
            Fixtures.parse("syz_t_use(0xffffffffffffffff, 0x0, 0x20)\nsyz_t_nothing()"));
  }

  @Test
  void aValueInADiskImageIsReplaced() {
    byte[] image = new byte[8192];
    Bytes.put(image, 1028, 4, 0x12345678);
    Program program =
        Fixtures.parse(
            "syz_mount_image$ext4(nil, nil, 0x0, nil, 0x1, 0x0, &AUTO=\"$%s\")\nsyz_t_nothing()"
                .formatted(Base64.getEncoder().encodeToString(Images.deflate(image))));
    Bytes.put(image, 1028, 4, 0x7654321);

    assertThat(stored(program, 1, new Operands(0x12345678, 0x7654321, 4)))
        .map(mutant -> (DataArg) mutant.call(0).args().getLast().children().getFirst())
        .map(data -> Images.inflate(data.data()).orElseThrow())
        .containsExactly(image);
  }

  private static List<Program> stored(Program program, int call, Operands... comparisons) {
    return new StoredInputs(program, call).mutants(Dice.seeded(1), List.of(comparisons), 10);
  }
}
