package syzdiff.repro.check;

import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.PreemptionPoints;
import syzdiff.patchfocus.binary.PreemptionPoints.Point;
import syzdiff.patchfocus.binary.SharedAccesses;
import syzdiff.patchfocus.binary.SharedAccesses.Access;
import syzdiff.prog.program.Preemption;

/**
 * The places at which another kernel must be stopped, to tell whether it has a race too. Its code
 * is not the same, so the reproducer's own instruction means nothing there.
 *
 * @param places the nearest to the reproducer's line first
 * @param known whether the call is known to pass them
 */
record PreemptionSweep(List<Preemption> places, boolean known) {
  /**
   * @param coverage of the call on that kernel
   * @param changed the functions that the racing code may have moved from
   */
  static PreemptionSweep of(
      Path vmlinux, Preemption original, long[] coverage, Set<String> changed) {
    KernelBinary binary = KernelBinary.open(vmlinux);
    Collection<Point> ran = PreemptionPoints.passed(binary, coverage);
    Predicate<Point> corresponds = point -> point.functions().contains(original.function());
    Set<Point> chosen = new HashSet<>();
    ran.stream()
        .filter(corresponds.or(point -> !Collections.disjoint(point.functions(), changed)))
        .forEach(chosen::add);
    if (ran.stream().noneMatch(corresponds)) {
      // The function has another name here, or KCOV does not trace it.
      ran.stream()
          .filter(point -> point.preemption().file().equals(original.file()))
          .forEach(chosen::add);
    }
    boolean known = !chosen.isEmpty();
    if (ran.stream().noneMatch(point -> point.preemption().file().equals(original.file()))) {
      binary.symbols().allNamed(original.symbol()).stream()
          .flatMap(symbol -> named(binary, SharedAccesses.in(binary, symbol)).stream())
          .filter(corresponds)
          .forEach(chosen::add);
    }
    Comparator<Preemption> nearness =
        Comparator.comparing((Preemption place) -> !place.function().equals(original.function()))
            .thenComparingInt(place -> Math.abs(place.line() - original.line()))
            .thenComparing(Preemption::text);
    return new PreemptionSweep(
        chosen.stream().map(Point::preemption).sorted(nearness).toList(), known);
  }

  private static Collection<Point> named(KernelBinary binary, List<Access> accesses) {
    return PreemptionPoints.at(binary, accesses.stream().map(Access::next).toList()).values();
  }
}
