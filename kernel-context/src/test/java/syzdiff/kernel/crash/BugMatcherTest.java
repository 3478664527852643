package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BugMatcherTest {
  private static final String READ = "KASAN: slab-use-after-free Read";

  /** A frame that ends in * is one that the patch touched. */
  private static Report report(CrashKind kind, String symptom, String guilty, String stack) {
    List<Frame> frames =
        Stream.of((stack + " do_syscall_64").split(" "))
            .map(name -> new Frame(name.replace("*", ""), 1, "a.c", 1, false, name.endsWith("*")))
            .toList();
    List<String> alternatives = kind.isBadAccess() ? List.of("bad-access in " + guilty) : List.of();
    return new Report(symptom + " in " + guilty, alternatives, kind, false, frames, "");
  }

  private static Report read(String stack) {
    return report(CrashKind.KASAN, READ, stack.split("[* ]")[0], stack);
  }

  private static boolean same(Report patched, Report base) {
    return BugMatcher.same(patched, base, Map.of());
  }

  @Test
  void aRenameIsFollowedOnlyWhenThePatchMadeIt() {
    Report patched = Logs.report("unix-rename.log");
    Report base = Logs.report("unix-getname.log");
    assertThat(BugMatcher.same(patched, base, Map.of("unix_get_address", "unix_getname"))).isTrue();
    assertThat(same(patched, base)).isFalse();
  }

  @Test
  void noTwoOfTheSampleCrashesMatch() {
    List<Report> reports =
        Logs.all().stream()
            .filter(log -> !log.title().isEmpty())
            .map(log -> Logs.report(log.file()))
            .toList();
    for (Report one : reports) {
      assertThat(reports.stream().filter(other -> same(one, other))).containsExactly(one);
    }
  }

  @Test
  void oneBadPointerMayShowAsAnotherKindOfAccess() {
    Report fault = report(CrashKind.FAULT, "general protection fault", "get", "get send sys_send");
    assertThat(same(read("get send sys_send"), fault)).isTrue();
    assertThat(same(read("get close_all sys_close"), fault)).isFalse();
  }

  @Test
  void aWarningIsNotABadAccessInTheSameFunction() {
    Report warning = report(CrashKind.WARNING, "WARNING", "get", "get send sys_send");
    assertThat(same(read("get send sys_send"), warning)).isFalse();
  }

  @Test
  void sharedCallersAreNotEnough() {
    assertThat(same(read("unix_name peer sys_peer"), read("inet_name peer sys_peer"))).isFalse();
  }

  @Test
  void inliningChangesTheTitleButNotTheBug() {
    assertThat(
            same(
                read("get send sys_send"),
                report(CrashKind.KASAN, READ, "send", "get send sys_send")))
        .isTrue();
  }

  @Test
  void aBugMayMoveIntoAHelperOnlyIfThePatchWroteIt() {
    assertThat(same(read("helper* send sys_send"), read("send sys_send"))).isTrue();
    assertThat(same(read("helper send sys_send"), read("send sys_send"))).isFalse();
  }

  @Test
  void reportsWithNoFunctionMatchNothing() {
    Report cut =
        new Report("WARNING in corrupted", List.of(), CrashKind.WARNING, true, List.of(), "");
    assertThat(same(cut, cut)).isFalse();
  }

  @Test
  void aRenameMayReorderARace() {
    Report patched = Report.synthetic(CrashKind.KCSAN, "KCSAN: data-race in add / get", "");
    Report base = Report.synthetic(CrashKind.KCSAN, "KCSAN: data-race in get / put", "");
    assertThat(BugMatcher.same(patched, base, Map.of("add", "put"))).isTrue();
  }
}
