package syzdiff.app.review;

import syzdiff.prog.api.Internal;

/** How many VMs each kernel of a review gets. */
@Internal
public record VmCounts(int base, int patched) {
  /** The patched kernel has one VM that searches and one with every detector. */
  public static final VmCounts SMALL = new VmCounts(1, 2);
}
