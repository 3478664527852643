package syzdiff.kernel.support;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Something that a call needs of the kernel. It is met if one alternative is answered with anything
 * but the errnos, and lacking if each fails with one of them twice. Otherwise nobody knows.
 *
 * @param reason what to say if it is lacking
 */
record Need(List<Probe> alternatives, Set<Integer> errnos, String reason) {
  boolean isMet(ProbeAnswers answers) {
    return alternatives.stream()
        .flatMapToInt(probe -> answers.errno(probe).stream())
        .anyMatch(errno -> !errnos.contains(errno));
  }

  boolean isLacking(ProbeAnswers answers) {
    return alternatives.stream()
        .flatMap(probe -> Stream.of(probe, probe.repeated()))
        .allMatch(probe -> answers.errno(probe).stream().anyMatch(errnos::contains));
  }
}
