package syzdiff.kernel.crash;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrashSiteTest {
  @ParameterizedTest
  @CsvSource({
    "read-after-free.log, lkdtm_READ_AFTER_FREE, true",
    "warning.log, lkdtm_WARNING, false",
    "access-null.log, lkdtm_ACCESS_NULL, true",
    "composed/protection.log, __do_sys_fanotify_mark, false"
  })
  void theSiteIsTheGuiltyFunctionAndOnlyADetectorIsCalledFromIt(
      String log, String function, boolean byCall) {
    assertThat(CrashSite.of(Logs.report(log))).contains(new CrashSite(function, byCall));
  }
}
