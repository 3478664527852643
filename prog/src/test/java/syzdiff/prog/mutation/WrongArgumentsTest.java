package syzdiff.prog.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Sources;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class WrongArgumentsTest {
  private final Target target =
      Sources.compile(
          """
          resource fd[int32]: -1
          syz_make() fd
          syz_use(fd fd, data ptr[in, array[int8]], size len[data], fixed const[7])
          """);
  private final Program program =
      ProgramText.parse(
          target,
          "r0 = syz_make()\nsyz_use(r0, &(0x7f0000000000)=\"0102\", 0x2, 0x7)\n",
          Strictness.STRICT);

  @Test
  void eachVariantHasOneMistakeAndSurvivesItsText() {
    List<Program> variants = WrongArguments.of(program, 1, 10);

    assertThat(variants.stream().map(each -> ProgramText.format(each).lines().toList().getLast()))
        .containsExactly(
            "syz_use(0x0, &(0x7f0000000000)=\"0102\", 0x2, 0x7)",
            "syz_use(0x3ffffff0, &(0x7f0000000000)=\"0102\", 0x2, 0x7)",
            "syz_use(r0, 0xffffffffffffffff, 0x2, 0x7)",
            "syz_use(r0, &(0x7f0000000000)=\"0102\", 0x1, 0x7)",
            "syz_use(r0, &(0x7f0000000000)=\"0102\", 0x3, 0x7)");
    for (Program variant : variants) {
      assertThat(ProgramText.parse(target, ProgramText.format(variant), Strictness.STRICT))
          .isEqualTo(variant);
    }
  }
}
