package syzdiff.prog.syzlang;

/** A place in a description or constant file. Lines and columns count from 1. */
record Position(String file, int line, int column) {
  @Override
  public String toString() {
    return file + ":" + line + ":" + column;
  }
}
