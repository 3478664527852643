package syzdiff.prog.syzlang;

/** Abandons one line or one field. Whoever catches it notes it and goes on with the next. */
final class Mistake extends RuntimeException {
  private static final long serialVersionUID = 1;

  Mistake(Position at, String problem) {
    super(at + ": " + problem, null, false, false);
  }
}
