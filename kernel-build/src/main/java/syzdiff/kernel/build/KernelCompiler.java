package syzdiff.kernel.build;

/** The compilers that can build a kernel with KCOV. */
public enum KernelCompiler {
  GCC("gcc"),
  CLANG("clang");

  private final String program;

  KernelCompiler(String program) {
    this.program = program;
  }

  /** The name of the program, and of its Debian package. */
  public String program() {
    return program;
  }

  /**
   * Flags that shorten a build and leave the machine code alone. Without assignment tracking, which
   * Linux itself turned off until 5.16, a debugger knows fewer of the optimised variables.
   */
  String speedFlags() {
    return switch (this) {
      case GCC -> "-pipe -fno-var-tracking-assignments --param=ggc-min-heapsize=524288";
      case CLANG -> "-pipe";
    };
  }
}
