package syzdiff.kernel.support;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import syzdiff.executor.guest.GuestInfo;
import syzdiff.executor.guest.PseudoCalls;
import syzdiff.executor.request.ProgramExecutor;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

/** Finds the described calls that a guest cannot make. */
public final class CallSupport {
  private CallSupport() {}

  /**
   * What the probes showed. A call that is in neither is supported.
   *
   * @param unsupported each with the reason
   * @param unanswered the calls about which the guest gave no clear answer
   */
  @Internal
  public record Survey(Map<Syscall, String> unsupported, Set<Syscall> unanswered) {}

  /** Gives the reason for each such call, as {@link #survey} finds it. */
  public static Map<Syscall, String> unsupported(
      Target target,
      GuestInfo info,
      String fileSystems,
      ProbeAnswers answers,
      ProgramExecutor guest)
      throws InterruptedException {
    return survey(target, info, fileSystems, answers, guest).unsupported();
  }

  /**
   * Many calls share each probe, so thousands of calls take a few dozen programs.
   *
   * @param fileSystems the text of {@code /proc/filesystems}; empty if it cannot be read
   */
  @Internal
  public static Survey survey(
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
    Set<Need> unmet = probe(needs.values().stream().flatMap(List::stream), answers, guest);
    Set<Syscall> unanswered = new LinkedHashSet<>();
    needs.forEach((call, own) -> {
      List<Need> open = own.stream().filter(unmet::contains).toList();
      Optional<Need> lacking = open.stream().filter(need -> need.isLacking(answers)).findFirst();
      if (lacking.isPresent()) {
        reasons.put(call, lacking.get().reason());
      } else if (!open.isEmpty() || (fileSystems.isEmpty() && Needs.fileSystem(call).isPresent())) {
        unanswered.add(call);
      }
    });
    return new Survey(reasons, unanswered);
  }

  /**
   * Each round tries the next alternative of the needs that are not met yet. Those that remain are
   * asked again in the opposite order, as one probe may have spoilt the next.
   *
   * @return the needs that are not met
   */
  private static Set<Need> probe(Stream<Need> needs, ProbeAnswers answers, ProgramExecutor guest)
      throws InterruptedException {
    Set<Need> unmet = needs.collect(Collectors.toCollection(LinkedHashSet::new));
    int rounds = unmet.stream().mapToInt(need -> need.alternatives().size()).max().orElse(0);
    for (int round = 0; round < rounds; round++) {
      int turn = round;
      answers.ask(
          unmet.stream().flatMap(need -> need.alternatives().stream().skip(turn).limit(1)).toList(),
          guest);
      unmet.removeIf(need -> need.isMet(answers));
    }
    answers.ask(
        unmet.stream()
            .flatMap(need -> need.alternatives().stream())
            .filter(probe -> answers.errno(probe).isPresent())
            .map(Probe::repeated)
            .toList()
            .reversed(),
        guest);
    return unmet;
  }
}
