package syzdiff.repro.leak;

import java.util.Set;
import java.util.stream.Collectors;
import syzdiff.kernel.heap.Counted;

/**
 * A leaked reference to a network namespace, or to one of its devices, loses no object: the
 * namespace's own objects point to both. It shows as a namespace that outlives its program.
 */
final class NetworkNamespaces {
  /** If these do not grow with the namespaces, the kernel is stuck in taking one apart. */
  static final Counted USERS = new Counted.References("net");

  private NetworkNamespaces() {}

  static boolean isObjects(Counted kind) {
    return kind instanceof Counted.SlabObjects objects && objects.cache().equals("net_namespace");
  }

  /** Those of the counts that are of namespaces, or of references to them. */
  static Set<Counted> among(Set<Counted> kinds) {
    return kinds.stream()
        .filter(kind -> isObjects(kind) || kind.equals(USERS))
        .collect(Collectors.toUnmodifiableSet());
  }

  static boolean pileUp(Growth growth) {
    return growth.inStep().stream().anyMatch(NetworkNamespaces::isObjects);
  }
}
