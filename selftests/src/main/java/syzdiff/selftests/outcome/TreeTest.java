package syzdiff.selftests.outcome;

import syzdiff.prog.api.Internal;

/** A test of the kernel's tree that is ready to run. */
@Internal
public sealed interface TreeTest {
  String name();

  /** For people, with its kind. */
  String label();

  /** It is built into each kernel, which so runs its own version. */
  @Internal
  record Suite(String name) implements TreeTest {
    @Override
    public String label() {
      return "KUnit suite " + name;
    }
  }

  /**
   * Both kernels run the patched tree's version.
   *
   * @param name its path among the selftests
   */
  @Internal
  record Selftest(String name, byte[] executable) implements TreeTest {
    @Override
    public String label() {
      return "selftest " + name;
    }
  }
}
