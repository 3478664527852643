package syzdiff.describe.kernel;

import syzdiff.prog.api.Internal;

/** Describes one kind of kernel interface, as far as it leads to the changed code. */
@Internal
public interface Family {
  /** A word in lower case, which names its file and its notices. */
  String name();

  Description describe(PatchedKernel kernel);
}
