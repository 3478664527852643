package syzdiff.kernel.support;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.guest.PseudoCalls;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Finds the described calls that a guest cannot make. */
public final class CallSupport {
  private CallSupport() {}

  /**
   * Gives the reason for each such call. Many calls share each probe, so thousands of calls take a
   * few dozen programs.
   *
   * @param fileSystems the text of {@code /proc/filesystems}; empty if it cannot be read
   */
  public static Map<Syscall, String> unsupported(
      Target target,
      GuestInfo info,
      String fileSystems,
      ProbeAnswers answers,
      ProgramExecutor guest)
      throws InterruptedException {
    Set<String> mountable = Set.copyOf(Arrays.asList(fileSystems.split("\\s+")));
    Map<Syscall, String> reasons = new LinkedHashMap<>();
    Map<Syscall, List<Need>> needs = new LinkedHashMap<>();
    for (Syscall call : target.syscalls()) {
      PseudoCalls.unsupportedReason(call)
          .or(() -> PseudoCalls.requiredFeature(call).map(info.missing()::get))
          .or(() ->
              Needs.fileSystem(call)
                  .filter(name -> !fileSystems.isEmpty() && !mountable.contains(name))
                  .map(name -> "the kernel has no " + name + " file system"))
          .ifPresentOrElse(
              reason -> reasons.put(call, reason), () -> needs.put(call, Needs.of(call)));
    }
    Set<Need> lacking = lacking(needs.values().stream().flatMap(List::stream), answers, guest);
    needs.forEach((call, own) ->
        own.stream()
            .filter(lacking::contains)
            .findFirst()
            .ifPresent(need -> reasons.put(call, need.reason())));
    return reasons;
  }

  /** Each round tries the next alternative of the needs that are not met yet. */
  private static Set<Need> lacking(Stream<Need> needs, ProbeAnswers answers, ProgramExecutor guest)
      throws InterruptedException {
    Set<Need> lacking = new HashSet<>();
    List<Need> open = needs.distinct().toList();
    for (int round = 0; !open.isEmpty(); round++) {
      int turn = round;
      answers.ask(open.stream().map(need -> need.alternatives().get(turn)).toList(), guest);
      List<Need> next = new ArrayList<>();
      for (Need need : open) {
        if (need.errnos().contains(answers.errno(need.alternatives().get(turn)))) {
          (turn + 1 < need.alternatives().size() ? next : lacking).add(need);
        }
      }
      open = next;
    }
    return lacking;
  }
}
