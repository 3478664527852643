package syzdiff.prog.text;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import syzdiff.prog.syzlang.Sources;
import syzdiff.prog.types.Target;

/** Small descriptions, and a program that uses every piece of the syntax. */
final class Samples {
  static final Target TARGET = Sources.compile(read("descriptions/sample.txt"));
  static final String PROGRAM = read("sample.syz");

  private Samples() {}

  private static String read(String name) {
    try {
      return Files.readString(Path.of(System.getProperty("syzdiff.testdata"), "parsers", name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
