package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.page.Browser;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunDetails;

/** A browser watches a real run from its start to its report. */
@Tag("kernel")
@ExtendWith(Browser.Shared.class)
class LivePageTest {
  private static final String PATCH = "unix-getname.patch";
  private static final String TITLE = "null-ptr-deref Read in unix_getname";

  @TempDir Path folder;

  @BeforeAll
  static void needsABrowser() {
    Browser.assumeInstalled();
  }

  @Test
  void thePageFollowsARunToItsEnd(Browser browser) throws Exception {
    String calls = KernelConfigs.only(KernelConfigs.UNIX_CALLS);
    List<Object> job =
        List.of(
            "-base",
            KernelConfigs.write(folder, "base", calls),
            "-new",
            KernelConfigs.write(folder, "new", calls, PATCH),
            "-patch",
            Invocation.regression(PATCH));
    try (LiveRun run = new LiveRun(folder, List.of(), job)) {
      browser.open(run.page());
      browser.expect("h1", "running");
      run.awaitResult(result -> result.path("verdict").asText().equals("regression"));
      browser.expect("h1", "regression (running)");
      browser.follow(TITLE);
      // It crashes five lines below the one that the patch changes.
      browser.follow("this function is changed, but not this line");
      browser.expect("div[@id='target' and @class='reached']", "if (!peer && !addr)");
      browser.follow(TITLE);
      browser.expect("tr[@id='target']", "net/unix/af_unix.c");
      run.signal("TERM");
      assertThat(run.exitCode()).as(run.output()).isEqualTo(1);
    }
    Path workdir = folder.resolve("new");
    Path report = workdir.resolve("report.html");
    // The page's last request may come just before the server ends, and get the final result.
    String serverGone = "@role='alert' and contains(., '%s')".formatted(report);
    String finished = "self::h1 and .='syz-diff: regression'";
    browser.expect("*[(%s) or (%s)]".formatted(serverGone, finished), "syz-diff");

    browser.open(report.toUri().toString());
    browser.follow(TITLE);
    assertThat(browser.download("repro.prog", Files.createDirectory(folder.resolve("saved"))))
        .contains("getpeername");
    browser.follow("VMs");
    assertThat(browser.texts("td[data-label=State]")).containsOnly("stopped");
    assertThat(ResultFiles.read(workdir).details().vms())
        .extracting(RunDetails.VmRow::state)
        .containsOnly("stopped");
  }
}
