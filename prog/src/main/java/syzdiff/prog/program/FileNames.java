package syzdiff.prog.program;

import syzdiff.prog.types.BufferType;

/** Keeps file names inside the directory that a program runs in. */
public final class FileNames {
  private FileNames() {}

  /** Whether the argument is a file name that is absolute or climbs out. */
  public static boolean escapes(DataArg arg) {
    return arg.type().kind() == BufferType.Kind.FILENAME && escapes(arg.text());
  }

  private static boolean escapes(String name) {
    int depth = 0;
    for (String part : name.split("/")) {
      if (part.equals("..")) {
        if (--depth < 0) {
          return true;
        }
      } else if (!part.isEmpty() && !part.equals(".")) {
        depth++;
      }
    }
    return name.startsWith("/");
  }
}
