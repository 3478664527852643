package syzdiff.executor;

import java.nio.file.Path;
import java.util.List;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

/** The bundled descriptions and those of shapes.txt, for tests. */
public final class Programs {
  public static final Target TARGET =
      Descriptions.load(
          new DescriptionSet(
              null,
              DescriptionSet.Mode.MANUAL,
              List.of(Path.of("src/test/resources/descriptions"))));

  private Programs() {}

  public static Program parse(String text) {
    return ProgramText.parse(TARGET, text, Strictness.LENIENT);
  }
}
