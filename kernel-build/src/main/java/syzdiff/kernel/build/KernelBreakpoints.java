package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import syzdiff.prog.encoding.BundledText;

/** Lets every kernel that is built here take the breakpoints with which races are forced. */
final class KernelBreakpoints {
  private static final String FILE = ".syz-diff-breakpoints.h";

  /** The compiler runs in the object folder. */
  static final String MAKE_ARGUMENT = "CFLAGS_hw_breakpoint.o=-include " + FILE;

  private KernelBreakpoints() {}

  static String header() {
    return BundledText.of(KernelBreakpoints.class, "breakpoints.h");
  }

  /** Puts the header into an object folder, and says whether its objects were built without it. */
  static boolean install(Path obj) throws IOException {
    Path file = obj.resolve(FILE);
    if (Files.isRegularFile(file) && Files.readString(file).equals(header())) {
      return false;
    }
    Files.deleteIfExists(file);
    Files.writeString(file, header());
    return true;
  }
}
