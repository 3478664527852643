package syzdiff.prog.linux;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.FileNames;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Syscall;

/** What the common calls do with files and descriptors. */
public final class FileCalls {
  /** The calls that bring a file and a directory into being with the least ado. */
  public static final List<String> MAKERS = List.of("creat", "mkdir", "mkdirat");

  /** What nearly every descriptor supports, and where damage done to its object tends to show. */
  public static final List<String> BASIC =
      List.of("read", "read", "read", "write", "write", "write", "close", "close", "dup", "poll");

  private static final Set<String> CREATING =
      Set.of("creat", "mkdir", "mkdirat", "mknod", "mknodat", "bind", "syz_mount_image");
  private static final Set<String> CREATING_SECOND =
      Set.of("link", "linkat", "symlink", "symlinkat", "rename", "renameat", "renameat2");

  private static final long O_ACCMODE = 3;
  private static final long O_CREAT = 0x40;
  private static final long O_EXCL = 0x80;
  private static final long O_TRUNC = 0x200;
  private static final long O_DIRECTORY = 0x10000;
  private static final long O_PATH = 0x200000;
  private static final long O_TMPFILE_BIT = 0x400000;

  private FileCalls() {}

  /** Whether the call creates the file that its {@code nth} file name, counted from 0, names. */
  public static boolean creates(Syscall call, int nth) {
    return (nth == 0 ? CREATING : CREATING_SECOND).contains(call.callName());
  }

  /** Whether the call is an open that can be asked to create its file. */
  public static boolean opens(Syscall call) {
    return call.takesFileName()
        && (call.callName().equals("open") || call.callName().equals("openat"));
  }

  public static boolean closes(Syscall call) {
    return call.callName().equals("close");
  }

  /** Changes the flags of an open so that it can succeed: a new file is created, "." is read. */
  public static Call withWorkingFlags(Call open, Predicate<String> exists) {
    int index = open.syscall().callName().equals("open") ? 1 : 2;
    List<String> names = FileNames.of(open);
    if (names.isEmpty()
        || index >= open.args().size()
        || !(open.args().get(index) instanceof NumberArg arg)
        || arg.type() instanceof ConstType) {
      return open;
    }
    long flags = arg.value();
    if (!names.getFirst().equals(".")) {
      flags &= ~(O_DIRECTORY | O_TMPFILE_BIT);
      flags = exists.test(names.getFirst()) ? flags & ~O_EXCL : (flags | O_CREAT) & ~O_PATH;
    } else if ((flags & O_TMPFILE_BIT) == 0) {
      flags &= ~(O_ACCMODE | O_CREAT | O_TRUNC);
    }
    return open.withArg(index, arg.withValue(flags));
  }
}
