package syzdiff.prog.syzlang;

/**
 * A description or constant file.
 *
 * @param text one character for each byte of the file, so that string literals keep their bytes
 */
record SourceFile(String name, String text, Origin origin) {
  /** Where a file comes from, which decides what a constant without a value means. */
  enum Origin {
    /** Constants were extracted for many architectures: a missing one just disables its users. */
    CHECKOUT,
    /** Written for this architecture: a constant that no file mentions is a mistake. */
    OWN
  }

  boolean holdsConstants() {
    return name.endsWith(".const");
  }
}
