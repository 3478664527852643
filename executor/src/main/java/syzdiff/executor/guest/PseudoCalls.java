package syzdiff.executor.guest;

import java.util.Map;
import java.util.Optional;
import syzdiff.prog.types.Syscall;

/** The {@code syz_*} calls that the agent implements. Mirrors {@code pseudo/table.c}. */
public final class PseudoCalls {
  /** The header that declares each call. A reproducer takes it and the C file beside it. */
  private static final Map<String, String> HEADERS =
      Map.of("syz_create_resource", "pseudo/values.h");

  private PseudoCalls() {}

  /** Why the agent cannot make this call; empty for real system calls and implemented ones. */
  public static Optional<String> unsupportedReason(Syscall call) {
    return !call.isPseudo() || HEADERS.containsKey(call.callName())
        ? Optional.empty()
        : Optional.of("the agent does not implement " + call.callName());
  }

  /** The agent's header that declares a pseudo-call, as a path for {@link Agent#source}. */
  public static Optional<String> header(String callName) {
    return Optional.ofNullable(HEADERS.get(callName));
  }
}
