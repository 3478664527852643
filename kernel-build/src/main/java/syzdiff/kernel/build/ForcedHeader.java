package syzdiff.kernel.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import syzdiff.prog.encoding.BundledText;

/** A header of ours that the compiler includes ahead of one file of every kernel. */
enum ForcedHeader {
  /** Allows the breakpoints with which races are forced. */
  BREAKPOINTS("hw_breakpoint.o", "breakpoints.h"),
  /** Gives work items coverage. */
  WORKERS("workqueue.o", "workers.h"),
  /** Lets a work item that has a KCOV section of its own run inside that one. */
  NESTED_KCOV("kcov.o", "nested-kcov.h");

  private final String object;
  private final String resource;

  ForcedHeader(String object, String resource) {
    this.object = object;
    this.resource = resource;
  }

  /** The compiler runs in the object folder. */
  static List<String> makeArguments() {
    return Arrays.stream(values())
        .map(header -> "CFLAGS_%s=-include %s".formatted(header.object, header.file()))
        .toList();
  }

  static String allTexts() {
    return Arrays.stream(values()).map(ForcedHeader::text).collect(Collectors.joining());
  }

  /** Puts them into an object folder, and says whether its objects were built without any. */
  static boolean install(Path obj) throws IOException {
    boolean changed = false;
    for (ForcedHeader header : values()) {
      Path file = obj.resolve(header.file());
      if (!Files.isRegularFile(file) || !Files.readString(file).equals(header.text())) {
        Files.deleteIfExists(file);
        Files.writeString(file, header.text());
        changed = true;
      }
    }
    return changed;
  }

  private String file() {
    return ".syz-diff-" + resource;
  }

  private String text() {
    return BundledText.of(ForcedHeader.class, resource);
  }
}
