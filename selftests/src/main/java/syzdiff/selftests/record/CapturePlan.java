package syzdiff.selftests.record;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.ArrayType;
import syzdiff.prog.types.Direction;
import syzdiff.prog.types.Field;
import syzdiff.prog.types.PointerType;
import syzdiff.prog.types.StructType;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Type;
import syzdiff.prog.types.UnionType;

/** Tells the recorder which calls to write down, and which of their arguments are pointers. */
@Internal
public final class CapturePlan {
  // As in the recorder's trace.h.
  private static final int PLANNED_CALLS = 512;
  private static final int ENTRY_SIZE = 4;

  /** Pointers that lie deeper in a type are rare, and some types are recursive. */
  private static final int MAX_NESTING = 3;

  /** What the C library and the test harness do to run a test, and not what the test is about. */
  private static final Set<String> HOUSEKEEPING =
      Set.of(
          """
          brk arch_prctl set_tid_address set_robust_list rseq prlimit64 getrandom readlink mprotect
          munmap rt_sigaction rt_sigprocmask rt_sigreturn alarm setpgid sched_yield clone clone3 fork
          vfork execve execveat exit exit_group wait4 kill tkill tgkill ptrace\
          """
              .split("\\s+"));

  private final Map<Long, String> names = new HashMap<>();
  private final byte[] entries = new byte[PLANNED_CALLS * ENTRY_SIZE];

  public CapturePlan(Collection<Syscall> calls) {
    for (Syscall call : calls) {
      if (!call.isPseudo()
          && !HOUSEKEEPING.contains(call.callName())
          && call.number() >= 0
          && call.number() < PLANNED_CALLS) {
        add(call);
      }
    }
  }

  private void add(Syscall call) {
    names.put(call.number(), call.callName());
    int at = (int) call.number() * ENTRY_SIZE;
    entries[at] = 1;
    for (int i = 0; i < call.args().size(); i++) {
      if (call.args().get(i).type() instanceof PointerType pointer) {
        byte bit = (byte) (1 << i);
        boolean nested = holdsPointer(pointer.element());
        if (pointer.direction() != Direction.OUT || nested) {
          entries[at + 1] |= bit;
        }
        if (pointer.direction() != Direction.IN && !call.outputs().isEmpty()) {
          entries[at + 2] |= bit;
        }
        if (nested) {
          entries[at + 3] |= bit;
        }
      }
    }
  }

  public static boolean holdsPointer(Type type) {
    return holdsPointer(type, MAX_NESTING);
  }

  private static boolean holdsPointer(Type type, int depth) {
    Stream<Type> parts =
        switch (type) {
          case StructType struct -> struct.fields().stream().map(Field::type);
          case UnionType union -> union.options().stream().map(Field::type);
          case ArrayType array -> Stream.of(array.element());
          default -> Stream.empty();
        };
    return type instanceof PointerType
        || (depth > 0 && parts.anyMatch(part -> holdsPointer(part, depth - 1)));
  }

  Optional<String> nameOf(long number) {
    return Optional.ofNullable(names.get(number));
  }

  byte[] bytes() {
    return entries.clone();
  }
}
