package syzdiff.prog.program;

import java.util.List;
import syzdiff.prog.types.BufferType;

/** File names in calls. They must stay inside the directory that a program runs in. */
public final class FileNames {
  private FileNames() {}

  /** The file names that the call passes to the kernel. */
  public static List<String> of(Call call) {
    if (!call.syscall().takesFileName()) {
      return List.of();
    }
    return call.find(DataArg.class).stream()
        .filter(arg -> arg.type().kind() == BufferType.Kind.FILENAME && arg.data().length > 0)
        .map(DataArg::text)
        .toList();
  }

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
