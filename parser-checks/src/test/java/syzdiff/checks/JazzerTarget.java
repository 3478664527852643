package syzdiff.checks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Jazzer's entry points. */
public final class JazzerTarget {
  private static Check<?> check;

  private JazzerTarget() {}

  /** Takes the parser's name, and the folder of Jazzer's corpus, into which it puts the seeds. */
  public static void fuzzerInitialize(String[] args) throws IOException {
    check = Parsers.named(args[0]);
    List<byte[]> seeds = check.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(args[1], "seed-" + i), seeds.get(i));
      // Loading and instrumenting classes must not count against the time limit of an input.
      check.run(seeds.get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) {
    check.run(input);
  }
}
