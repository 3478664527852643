package syzdiff.repro.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import syzdiff.prog.program.Call;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.NumberArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.program.ResourceArg;

/** What a program's calls work on, as far as its text tells. */
final class Descriptors {
  private static final long AF_NETLINK = 16;

  /** Parts of names that lead to counters, addresses, logs and facts of the build. */
  private static final List<String> MACHINE_NAMES =
      List.of(
          "proc",
          "/sys",
          "sysfs",
          "debugfs",
          "tracefs",
          "cgroup",
          "perf_event",
          "kmsg",
          "/dev/mem",
          "/dev/port",
          "/dev/vcs",
          "/dev/cpu",
          "/dev/nvram",
          "..");

  /** Files of procfs that show only the objects and settings of the program itself. */
  private static final List<String> OWN_FILES =
      List.of("fdinfo/", "/proc/sysvipc/", "id_map", "oom_score_adj", "timerslack_ns");

  private final Program program;
  private final int firstOnMachine;

  Descriptors(Program program) {
    this.program = program;
    int call = 0;
    while (call < program.size() && !namesMachine(program.call(call))) {
      call++;
    }
    firstOnMachine = call;
  }

  /**
   * Whether the call may see the state of the whole machine. Data can travel from one descriptor to
   * any other, so that holds for all calls after the first that opens the way.
   */
  boolean maySeeMachine(int call) {
    return call >= firstOnMachine;
  }

  boolean readsText(Call call) {
    return creator(call).filter(this::opensOwnFile).isPresent();
  }

  /** Present if the call's first argument is a netlink socket. */
  OptionalLong netlinkProtocol(Call call) {
    return creator(call).map(Descriptors::protocolOf).orElse(OptionalLong.empty());
  }

  static OptionalLong protocolOf(Call creator) {
    return creator.syscall().callName().equals("socket")
            && creator.args().getFirst() instanceof NumberArg family
            && family.value() == AF_NETLINK
            && creator.args().getLast() instanceof NumberArg protocol
        ? OptionalLong.of(protocol.value())
        : OptionalLong.empty();
  }

  private Optional<Call> creator(Call call) {
    int variable = firstVariable(call);
    return program.calls().stream()
        .filter(other -> variable != Call.NONE && other.result() == variable)
        .findFirst();
  }

  private static int firstVariable(Call call) {
    return !call.args().isEmpty() && call.args().getFirst() instanceof ResourceArg descriptor
        ? descriptor.uses()
        : Call.NONE;
  }

  private boolean namesMachine(Call call) {
    return names(call, MACHINE_NAMES) && !opensOwnFile(call);
  }

  /** A sysctl that the program writes is its own too. */
  private boolean opensOwnFile(Call call) {
    return call.syscall().callName().contains("open")
        && (names(call, OWN_FILES)
            || (names(call, List.of("/proc/sys/")) && isWritten(call.result())));
  }

  private boolean isWritten(int variable) {
    return variable != Call.NONE
        && program.calls().stream()
            .anyMatch(call ->
                call.syscall().callName().equals("write") && firstVariable(call) == variable);
  }

  private static boolean names(Call call, List<String> parts) {
    Stream<String> strings =
        call.find(DataArg.class).stream().map(arg -> new String(arg.data(), ISO_8859_1));
    return Stream.concat(Stream.of(call.syscall().name().replace("process", "")), strings)
        .anyMatch(text -> parts.stream().anyMatch(text::contains));
  }
}
