package syzdiff.prog.text;

/** What the parser does where a program and the descriptions disagree. */
public enum Strictness {
  /** Refuses the program. For programs that people wrote, where a mismatch is a mistake. */
  STRICT,
  /** Drops what is surplus and fills in defaults. For corpora, which outlive descriptions. */
  LENIENT
}
