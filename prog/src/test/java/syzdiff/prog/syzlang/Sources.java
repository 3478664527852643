package syzdiff.prog.syzlang;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.List;
import syzdiff.prog.syzlang.DescriptionSet.Mode;
import syzdiff.prog.syzlang.SourceFile.Origin;
import syzdiff.prog.types.Target;

/** Descriptions for tests: snippets, and files from outside the project. */
public final class Sources {
  private Sources() {}

  /** Compiles a snippet as the file a.txt. */
  public static Target compile(String text) {
    return Compiler.compile(
        List.of(new SourceFile("a.txt", text, Origin.OWN)), Mode.MANUAL, new Diagnostics());
  }

  /** The path in an environment variable. Skips the test if it is not set. */
  public static Path outside(String variable) {
    String path = System.getenv().getOrDefault(variable, "");
    assumeTrue(!path.isEmpty(), "set $" + variable + " to run this test");
    return Path.of(path);
  }

  public static Target syzkaller(Mode mode) {
    return Descriptions.load(
        new DescriptionSet(outside("SYZ_DIFF_TEST_SYZKALLER"), mode, List.of()));
  }
}
