package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;
import static syzdiff.checks.Inputs.numbered;

import java.util.List;
import java.util.stream.Stream;
import syzdiff.checks.Check;
import syzdiff.checks.Inputs;
import syzdiff.checks.Shape;
import syzdiff.prog.error.UserException;
import syzdiff.prog.text.ProgramSyntaxException;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** The input is a description file, and after a form feed a .const file. */
public final class SyzlangCheck implements Check<Target> {
  /** One of each kind of declaration, in about the mix of real files. */
  private static final String FAMILY =
      """
      define C_@ @
      resource r@[int32]: -1
      f@ = C_@, 2, 4, 8, 16
      s@ {
        size len[parent, int32]
        mode flags[f@, int32]
        owner r@
        name array[int8, 16]
        data ptr[in, tagged[C_@, int64]]
      }
      syz_open$@x(name ptr[in, string["/dev/x@"]], mode flags[f@]) r@
      syz_ioctl$@x(fd r@, cmd const[C_@], arg ptr[inout, s@], size len[arg])
      """;

  private static final String TEMPLATE =
      "type tagged[TAG, T] {\n tag const[TAG, int32]\n value T\n}\n";

  @Override
  public List<byte[]> seeds() {
    return Stream.of(
            Inputs.read("parsers/constructs.txt") + '\f' + Inputs.read("parsers/constructs.const"),
            Inputs.read("parsers/descriptions/sample.txt"),
            families(1))
        .map(Inputs::bytes)
        .toList();
  }

  @Override
  public Target parse(byte[] input) {
    String[] texts = Inputs.text(input).split("\f", 2);
    return Compiler.compile(
        List.of(
            new SourceFile("a.txt", texts[0], SourceFile.Origin.OWN),
            new SourceFile("a.const", texts.length > 1 ? texts[1] : "", SourceFile.Origin.OWN)),
        DescriptionSet.Mode.ANY,
        new Diagnostics());
  }

  /** Each call can be given its default arguments, placed in memory and written out. */
  @Override
  public void verify(Target target) {
    for (Syscall call : target.syscalls()) {
      try {
        String text = call.name() + "(" + "&AUTO, ".repeat(call.args().size()) + ")";
        assertThat(ProgramText.format(ProgramText.parse(target, text, Strictness.LENIENT)))
            .startsWith(call.name());
      } catch (ProgramSyntaxException refusal) {
        assertThat(refusal).hasMessageStartingWith("line 1, ");
      }
    }
  }

  @Override
  public void verifyRefusal(UserException refusal) {
    assertThat(refusal).hasMessageFindingMatch("\\.(txt|const):\\d+:\\d+: ");
  }

  @Override
  public List<Shape> shapes() {
    return List.of(
        Shape.of("calls with their types", 1_000, SyzlangCheck::families),
        Shape.of("one line of flags", 10_000, n -> "f = 0" + numbered(n, i -> "," + i)),
        Shape.of(
            "one struct of lengths",
            3_000,
            n ->
                "syz_f(a ptr[in, s])\ns {\n"
                    + numbered(n, i -> "f" + i + " len[last, int8]\n")
                    + "last int8\n}"),
        Shape.of(
            "constants with equal hashes",
            3_000,
            n -> "\f" + numbered(n, i -> colliding(i) + " = 1\n")),
        Shape.of("one long define", 20_000, n -> "define X 1" + " + 1".repeat(n)),
        Shape.of(
            "arrays nested 30 deep",
            100,
            n ->
                "s {\n"
                    + numbered(
                        n,
                        i ->
                            "f"
                                + i
                                + " "
                                + "array[".repeat(30)
                                + "int16"
                                + ", 1]".repeat(30)
                                + "\n")
                    + "}"),
        Shape.refused(
            "flags that each hold a large set",
            50_000,
            n -> "f = 0" + numbered(n, i -> "," + i) + numbered(n, i -> "\ng" + i + " = f")),
        Shape.refused(
            "many padded strings",
            100_000,
            n ->
                "f = \"\""
                    + numbered(n, i -> ",\"" + i + '"')
                    + "\nsyz_f(a ptr[in, string[f, 65536]])"),
        Shape.refused(
            "a template without end",
            1,
            n ->
                "type t[A] {\n a ptr[in, t[x[A]], opt]\n b ptr[in, t[y[A]], opt]\n}\nsyz_f(a ptr[in, t[z]])"),
        Shape.refused(
            "structs that each hold a large one",
            30_000,
            n ->
                "s {\n"
                    + numbered(n, i -> "f" + i + " int8\n")
                    + "}\n"
                    + numbered(n, i -> "t" + i + " {\n a s\n}\nu" + i + " {\n a t" + i + "\n}\n")));
  }

  private static String families(int count) {
    return TEMPLATE + numbered(count, i -> FAMILY.replace("@", Integer.toString(i)));
  }

  /** "Aa" and "BB" have one hash code. */
  private static String colliding(int number) {
    return numbered(16, bit -> (number >> bit & 1) == 0 ? "Aa" : "BB");
  }
}
