package syzdiff.app.single;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import syzdiff.executor.request.CallResult;
import syzdiff.executor.request.Result;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.text.ProgramText;
import syzdiff.prog.text.Strictness;
import syzdiff.prog.types.Target;

class ExpectationTest {
  private static final Target TARGET = Descriptions.bundled();
  private static final CallResult SUCCESS = CallResult.plain(CallResult.State.FINISHED, 0, 0);
  private static final CallResult EPERM = CallResult.plain(CallResult.State.FINISHED, 1, -1);

  @Test
  void aCallWithNoExpectationMustSucceed() {
    assertThat(mismatch("getpid() # some prose", SUCCESS)).isEmpty();
    assertThat(mismatch("getpid()", EPERM)).contains("call 0, getpid: expected success, got EPERM");
  }

  @Test
  void aCommentNamesTheErrnoOrHowFarTheCallGets() {
    assertThat(mismatch("getpid() # EPERM", EPERM)).isEmpty();
    assertThat(mismatch("getpid() # unexecuted", CallResult.NOT_RUN)).isEmpty();
    assertThat(mismatch("getpid() # EBADF", EPERM)).isPresent();
    assertThat(mismatch("getpid() # blocked", SUCCESS)).isPresent();
  }

  @Test
  void theCallThatEndsTheProcessCountsAsUnexecuted() {
    List<CallResult> calls = List.of(CallResult.plain(CallResult.State.UNFINISHED, 0, 0));

    assertThat(
            Expectation.mismatch(
                ProgramText.parseWithComments(TARGET, "getpid() # unexecuted", Strictness.STRICT),
                new Result(Result.Outcome.EXITED, calls, CallResult.NOT_RUN, Duration.ZERO)))
        .isEmpty();
  }

  private static Optional<String> mismatch(String text, CallResult call) {
    return Expectation.mismatch(
        ProgramText.parseWithComments(TARGET, text, Strictness.STRICT),
        new Result(Result.Outcome.COMPLETED, List.of(call), CallResult.NOT_RUN, Duration.ZERO));
  }
}
