package syzdiff.prog.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.prog.error.UserException;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.Validation;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Target;

/** Program text, read leniently against the bundled descriptions and the sample ones. */
public final class ProgramCheck implements Check<Program> {
  static final Target TARGET =
      Descriptions.load(
          new DescriptionSet(
              null,
              DescriptionSet.Mode.MANUAL,
              List.of(Inputs.TESTDATA.resolve("parsers/descriptions"))));

  private static final String AUTOMATIC = "syz_packet(&AUTO={AUTO, 0x1, nil, 0x0, nil, []})\n";

  @Override
  public List<byte[]> seeds() {
    return Stream.concat(Inputs.readAll(".syz"), Stream.of(AUTOMATIC)).map(Inputs::bytes).toList();
  }

  @Override
  public Program parse(byte[] input) {
    return ProgramText.parse(TARGET, new String(input, UTF_8), Strictness.LENIENT);
  }

  @Override
  public void verify(Program program) {
    Validation.check(program);
    assertThat(ProgramText.parse(TARGET, ProgramText.format(program), Strictness.STRICT))
        .isEqualTo(program);
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageStartingWith("line ");
  }

  @Override
  public List<Shape> shapes() {
    return List.of(
        Shape.of("40 calls", 4, Inputs.read("ten-calls.syz")::repeat),
        Shape.of(
            "one long buffer", 500_000, n -> "syz_send(&AUTO=\"" + "5a".repeat(n) + "\", AUTO)"),
        Shape.of("many empty calls", 1_000, "syz_make()\n"::repeat),
        Shape.of(
            "lengths of the array that holds them",
            3_000,
            n -> "syz_table(&AUTO={[" + "{AUTO, 0x0},".repeat(n) + "]})"),
        Shape.of(
            "automatic addresses among holes",
            1_000,
            n ->
                "syz_pages(&AUTO=["
                    + numbered(4 * n, i -> "&(" + (0x7f0000000000L + 128L * i) + "),")
                    + "&AUTO=''/99,".repeat(n)
                    + "])"),
        Shape.of(
            "many variables, then many calls",
            900,
            n ->
                "syz_pairs(&AUTO=["
                    + numbered(20 * n, i -> "{<r" + i + "=>0x0},")
                    + "])\n"
                    + "r0 = syz_make()\n".repeat(n)),
        Shape.refused(
            "defaults that stand for megabytes",
            1_000,
            n -> "syz_many(&AUTO=[" + "nil,".repeat(n) + "])"),
        Shape.refused("deep pointers", 100_000, n -> "syz_list(" + "&AUTO={".repeat(n)));
  }
}
