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
}
