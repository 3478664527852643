package syzdiff.kernel.support;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import syzdiff.prog.program.Arg;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.PointerArg;
import syzdiff.prog.types.BufferType;
import syzdiff.prog.types.CallAttributes;
import syzdiff.prog.types.ConstType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.IntFormat;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.Syscall;

/**
 * One harmless system call whose errno says something about the kernel. It is built without the
 * descriptions, so that its answer stays valid when they change.
 *
 * @param path if not empty, the string that the second argument points to
 * @param repeat whether this is the second asking, which confirms the first
 */
record Probe(
    Purpose purpose, String call, long number, List<Long> arguments, String path, boolean repeat) {
  /** What the errno tells. */
  enum Purpose {
    /** Whether the call exists. Its arguments are wrong, so any errno is an answer. */
    CALL,
    /** Whether the socket or file that the arguments name exists. */
    OBJECT
  }

  /** EINTR, ENOMEM, ENFILE, EMFILE and ENOBUFS: the call may have ended before it looked. */
  private static final Set<Integer> SHORTAGES = Set.of(4, 12, 23, 24, 105);

  private static final long FACCESSAT = 269;
  private static final long AT_FDCWD = -100;
  private static final int MAX_PATH = 4096;

  static Probe of(Syscall call, Long... arguments) {
    return new Probe(Purpose.OBJECT, call.callName(), call.number(), List.of(arguments), "", false);
  }

  static Probe exists(String path) {
    return new Probe(
        Purpose.OBJECT, "faccessat", FACCESSAT, List.of(AT_FDCWD, 0L, 0L), path, false);
  }

  static Probe implemented(String call, long number, long allArguments) {
    return new Probe(Purpose.CALL, call, number, Collections.nCopies(6, allArguments), "", false);
  }

  Probe repeated() {
    return new Probe(purpose, call, number, arguments, path, true);
  }

  boolean isAnswer(int errno) {
    return purpose == Purpose.CALL || !SHORTAGES.contains(errno);
  }

  /** Names the probe in the cache. */
  String key() {
    return call + arguments + path + (repeat ? " again" : "");
  }

  /** The call, for the given position in a program. */
  Call toCall(int position) {
    List<Field> fields = new ArrayList<>();
    List<Arg> args = new ArrayList<>();
    for (long value : arguments) {
      Arg arg =
          args.size() == 1 && !path.isEmpty()
              ? string((long) position * MAX_PATH)
              : new NumberArg(new ConstType(IntFormat.INT64, value), Direction.IN, value);
      fields.add(new Field("a" + args.size(), arg.type()));
      args.add(arg);
    }
    return new Call(new Syscall(0, call, number, fields, null, CallAttributes.NONE), args);
  }

  private Arg string(long address) {
    BufferType type = BufferType.blob(0, MAX_PATH);
    Arg text = DataArg.of(type, Direction.IN, path + '\0');
    return new PointerArg(new PointerType(type, Direction.IN, false), Direction.IN, address, text);
  }
}
