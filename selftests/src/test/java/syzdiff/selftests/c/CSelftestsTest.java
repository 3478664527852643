package syzdiff.selftests.c;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.program.DataArg;
import syzdiff.prog.program.Program;
import syzdiff.prog.syzlang.Descriptions;
import syzdiff.prog.types.Syscall;
import syzdiff.selftests.choice.ChosenTest;
import syzdiff.selftests.choice.PatchClues;
import syzdiff.selftests.record.CallLog;
import syzdiff.selftests.record.RecordedCall;

class CSelftestsTest {
  private static final Set<Syscall> ALL = Set.copyOf(Descriptions.bundled().syscalls());
  private static final String EMPTY = "int main(void) { return 0; }\n";

  @TempDir Path tree;
  @TempDir Path cache;
  private final List<String> notices = new ArrayList<>();

  private void write(String path, String text) throws IOException {
    Files.createDirectories(tree.resolve(path).getParent());
    Files.writeString(tree.resolve(path), text);
  }

  private void test(String name, String text) throws IOException {
    write(PatchClues.SELFTESTS + name, text);
  }

  private PatchClues clues(String... changed) {
    return new PatchClues(
        new SourceTree(tree),
        Maps.toMap(List.of(changed), path -> ""),
        Set.of(),
        Set.of("LAMP_DIM", "LAMP_OFF", "addr"),
        Set.of("lamp_ctl"));
  }

  private List<ChosenTest> prepare(String name) throws Exception {
    return CSelftests.prepare(clues(PatchClues.SELFTESTS + name), ALL, cache, notices::add);
  }

  @Test
  void theSeriesOwnTestsComeFirstAndThenThoseWithRareWordsInCommon() throws IOException {
    for (int i = 0; i < 100; i++) {
      test("other/t" + i + ".c", "int addr;\n" + EMPTY);
    }
    test("lamps/basic.c", EMPTY);
    test("lamps/helper.c", "int helper;\n");
    test("arm64/lamp.c", EMPTY);
    test("misc/words.c", "// LAMP_DIM LAMP_OFF __NR_lamp_ctl\n" + EMPTY);

    assertThat(TestRanking.of(clues("drivers/lamp.c", PatchClues.SELFTESTS + "other/t7.c")))
        .map(path -> path.substring(PatchClues.SELFTESTS.length()))
        .containsExactly("other/t7.c", "misc/words.c", "lamps/basic.c");
  }

  @Test
  void aTestThatDoesNotBuildIsListedWithItsReason() throws Exception {
    test("a/header.c", "#include <no_such_library.h>\n" + EMPTY);
    test("a/link.c", "void absent(void);\nint main(void) { absent(); }\n");

    assertThat(prepare("a/header.c")).isEmpty();
    assertThat(prepare("a/link.c")).isEmpty();

    assertThat(notices)
        .containsExactly(
            "The selftest a/header.c does not build here: no_such_library.h: No such file or directory",
            "The selftest a/link.c does not build here: undefined reference to `absent'");
  }

  /** This program is the project's own and harmless, so it may run on the host. */
  @Test
  void aTestIsBuiltWithTheTreesHeadersAndRecordedAcrossAFork(@TempDir Path work) throws Exception {
    write(
        "include/uapi/linux/lamp.h",
        "#include <linux/compiler.h>\n#define LAMP_WORD \"glow\"\nchar __user *lamp;\n");
    test("a/pair.h", "void pair(int *fds);\n");
    test(
        "a/pair.c",
        "#include <sys/socket.h>\nvoid pair(int *fds) { socketpair(AF_UNIX, SOCK_DGRAM, 0, fds); }\n");
    test(
        "a/send.c",
        """
        #include <linux/lamp.h>
        #include <sys/socket.h>
        #include <sys/wait.h>
        #include <unistd.h>
        #include "pair.h"
        int main(void) {
          int fds[2];
          pair(fds);
          struct iovec data = {LAMP_WORD, 4};
          if (fork() == 0)
            return sendmsg(fds[1], &(struct msghdr){.msg_iov = &data, .msg_iovlen = 1}, 0);
          wait(0);
          write(1, "ok", 2);
          return close(fds[0]);
        }
        """);
    ChosenTest test = prepare("a/send.c").getFirst();
    Path record = work.resolve("record");
    Path recorder =
        Files.write(
            work.resolve("recorder"),
            test.job().executable(record.toString(), Duration.ofMinutes(1)));
    recorder.toFile().setExecutable(true);

    assertThat(new ProcessBuilder(recorder.toString()).directory(work.toFile()).start().waitFor())
        .isZero();

    byte[] file = Files.readAllBytes(record);
    List<RecordedCall> calls = CallLog.read(file, test.job().plan());
    Program program = test.programs().apply(calls).getFirst();
    assertThat(program.syscalls())
        .map(Syscall::name)
        .containsExactly("socketpair$unix", "sendmsg$unix", "close");
    assertThat(program.call(1).find(DataArg.class)).map(DataArg::text).containsExactly("glow");
    for (int size = 0; size < file.length; size += 7) {
      assertThat(CallLog.read(Arrays.copyOf(file, size), test.job().plan()))
          .hasSizeLessThanOrEqualTo(calls.size());
    }
  }
}
