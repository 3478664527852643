package syzdiff.kernel.support;

import java.util.List;
import java.util.Set;

/**
 * Something that a call needs of the kernel. It is lacking only if every alternative fails with one
 * of the errnos; a probe that gets no answer counts in the call's favour.
 *
 * @param reason what to say if it is lacking
 */
record Need(List<Probe> alternatives, Set<Integer> errnos, String reason) {}
