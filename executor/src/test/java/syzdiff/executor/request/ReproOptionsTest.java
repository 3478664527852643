package syzdiff.executor.request;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import syzdiff.executor.guest.Sandbox;

class ReproOptionsTest {
  @ParameterizedTest
  @EnumSource
  void optionsSurviveTheirHeader(Sandbox sandbox) {
    var options = new ReproOptions(true, false, sandbox);

    assertThat(ReproOptions.parseHeader(options.header() + "\ngetpid()\n")).contains(options);
  }

  @Test
  void readsGoStructSyntax() {
    String header = "# {Threaded:false Repeat:true RepeatTimes:0 Procs:6 Sandbox:%s SandboxArg:0}";

    assertThat(ReproOptions.parseHeader(header.formatted("setuid")))
        .contains(new ReproOptions(false, true, Sandbox.SETUID));
    assertThat(ReproOptions.parseHeader(header.formatted("")))
        .contains(new ReproOptions(false, true, Sandbox.NONE));
  }

  @Test
  void findsJsonAfterOtherCommentsAndTakesWhatIsLeftOutAsFalse() {
    String text =
        "# a link\r\n#\r\n#{\"repeat\": true, \"procs\": 1, \"sandbox\": \"namespace\"}\r\n";

    assertThat(ReproOptions.parseHeader(text))
        .contains(new ReproOptions(false, true, Sandbox.NAMESPACE));
  }

  @Test
  void aCommentAmongTheCallsIsNoHeader() {
    assertThat(ReproOptions.parseHeader("getpid()\n#{\"threaded\":true}\n")).isEmpty();
  }
}
