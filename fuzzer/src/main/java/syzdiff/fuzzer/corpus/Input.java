package syzdiff.fuzzer.corpus;

import java.util.Set;
import syzdiff.prog.program.Program;
import syzdiff.prog.types.Syscall;

/**
 * A program in the corpus.
 *
 * @param call the call that it was kept for
 * @param signal what that call gave in every run
 * @param areas names of the focus areas that it covers
 */
public record Input(Program program, int call, int[] signal, Set<String> areas) {
  public Syscall syscall() {
    return program.calls().get(call).syscall();
  }
}
