package syzdiff.prog.types;

/** Which way a value flows, seen from the program: the kernel reads IN and writes OUT. */
public enum Direction {
  IN,
  OUT,
  INOUT
}
