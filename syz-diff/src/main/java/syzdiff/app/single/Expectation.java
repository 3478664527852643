package syzdiff.app.single;

import java.util.Optional;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.text.CommentedProgram;
import syzdiff.repro.behaviour.Errno;

/** What the comment on a test program's call says that the call must do. */
final class Expectation {
  private static final String SUCCESS = "success";

  private Expectation() {}

  /** How the call ended, in the words of such comments. */
  static String describe(CallResult call) {
    return switch (call.state()) {
      case NOT_RUN -> "unexecuted";
      case UNFINISHED -> "unfinished";
      case FINISHED -> call.errno() == 0 ? SUCCESS : Errno.name(call.errno());
    };
  }

  /** The first call that did something else than its comment says, as a sentence. */
  static Optional<String> mismatch(CommentedProgram test, Result result) {
    for (int i = 0; i < test.program().size(); i++) {
      CallResult call = result.calls().get(i);
      String comment = test.comments().get(i).strip();
      String expected =
          comment.matches("E[A-Z0-9]+|blocked|unfinished|unexecuted") ? comment : SUCCESS;
      boolean met =
          expected.equals("blocked")
              ? call.blocked() && call.succeeded()
              : expected.equals(describe(call));
      // The call that ends the process never reports, which such tests also call unexecuted.
      boolean exited =
          result.outcome() == Result.Outcome.EXITED && call.state() == CallResult.State.UNFINISHED;
      if (!met && !(exited && expected.equals("unexecuted"))) {
        return Optional.of(
            "call %d, %s: expected %s, got %s"
                .formatted(i, test.program().call(i).syscall().name(), expected, describe(call)));
      }
    }
    return Optional.empty();
  }
}
