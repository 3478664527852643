package syzdiff.prog.syzlang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import syzdiff.prog.types.Syscall;
import syzdiff.prog.types.Target;

class BorrowedCallsTest {
  private static final String PROGRAM =
      """
      r0 = eventfd2(0x0, 0x0)
      read$eventfd(r0, &AUTO, 0x8)
      syz_other(r0, &AUTO='close(')
      """;

  @Test
  void onlyBundledCallsAreRenamed() {
    assertThat(BorrowedCalls.rename(PROGRAM))
        .isEqualTo(
            """
            r0 = eventfd2$bundled(0x0, 0x0)
            read$eventfd_bundled(r0, &AUTO, 0x8)
            syz_other(r0, &AUTO='close(')
            """);
  }

  @Test
  void whatABorrowedCallMakesServesTheOtherCalls() {
    Target target =
        Sources.compile(
            "resource fd[int32]: -1\nsyz_other(file fd)\n"
                + BorrowedCalls.directives(List.of(PROGRAM, PROGRAM)));

    assertThat(target.syscalls().stream().map(Syscall::name))
        .containsExactly("eventfd2$bundled", "read$eventfd_bundled", "syz_other");
    assertThat(target.creators(target.syscall("syz_other").orElseThrow().inputs().getFirst()))
        .containsExactly(target.syscalls().getFirst());
  }

  @Test
  void aResourceOfTheSameNameAndAnotherWidthStaysApart() {
    Target target =
        Sources.compile("resource fd[int64]\nsyz_other(file fd)\nmeta bundled[\"eventfd2\"]\n");

    assertThat(target.creators(target.syscall("syz_other").orElseThrow().inputs().getFirst()))
        .isEmpty();
  }

  @Test
  void aWrongNameIsAnError() {
    assertThatThrownBy(() -> Sources.compile("meta bundled[\"absent\"]\n"))
        .hasMessageContaining("a.txt:1")
        .hasMessageContaining("the bundled descriptions have no call absent");
    assertThatThrownBy(() -> Sources.compile("meta bundled[read]\n"))
        .hasMessageContaining("in quotes");
  }
}
