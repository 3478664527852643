package syzdiff.app.page;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import syzdiff.app.evidence.BugKind;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.FindingKind;
import syzdiff.repro.finding.Status;

/** The page in a real browser, on made-up runs. */
@ExtendWith(Browser.Shared.class)
class BrowserTest {
  private static final String BUG = "#/finding/" + SampleSeries.BUG.id();
  private static final String TARGET_IN_SIGHT =
      "const box = document.getElementById('target').getBoundingClientRect();"
          + " return box.top >= -1 && box.bottom <= innerHeight + 1";

  @TempDir Path workdir;
  private Browser browser;

  @BeforeAll
  static void needsABrowser() {
    Browser.assumeInstalled();
  }

  @BeforeEach
  void take(Browser shared) {
    browser = shared;
  }

  private void openOffline(RunSnapshot run) throws IOException {
    Path file = Files.writeString(workdir.resolve("report.html"), Page.offline(workdir, run));
    browser.open(file.toUri().toString());
  }

  private void openSeries(Finding... findings) throws IOException {
    openOffline(SampleSeries.run(workdir, List.of(findings)));
  }

  private void write(Finding finding, String name, String text) throws IOException {
    Path folder = Files.createDirectories(workdir.resolve("crashes").resolve(finding.id()));
    Files.writeString(folder.resolve(name), text);
  }

  private void writeReport(RunSnapshot run) throws IOException {
    write(run.result().findings().getFirst(), "patched_report", "the oops " + SampleRuns.HOSTILE);
  }

  @Test
  void theOfflinePageShowsEverythingAsText() throws IOException {
    RunSnapshot run = SampleRuns.regression(workdir);
    writeReport(run);
    openOffline(run);
    browser.expect("h1", "regression");
    browser.follow("WARNING in </script><img");
    browser.expect("tr", "fs/a b.c:12");
    browser.expect(
        "pre", "syz-diff rerun . " + run.result().findings().getFirst().id().substring(0, 8));
    browser.follow("patched_report");
    browser.expect("pre", "the oops </script>");
    browser.follow("Patch");
    browser.expect("div[@class='not-built']", "needs CONFIG_X");
    browser.follow("reached");
    browser.expect("pre", "getpid()");
    browser.follow("Charts");
    assertThat(browser.texts("canvas")).hasSize(3);
    Map.of(
            "VMs",
            "base-0",
            "Calls",
            "disabled: </script>",
            "Corpus",
            "No corpus",
            "Configs",
            "<img src=x")
        .forEach((tab, text) -> {
          browser.follow(tab);
          browser.expect("main", text);
        });
    assertThat(browser.run("return performance.getEntriesByType('resource').length")).isEqualTo(0L);
  }

  @Test
  void aFrameIsCalledChangedOnlyIfItsLineIs() throws IOException {
    openSeries(SampleSeries.BUG);
    browser.go(BUG);

    assertThat(browser.texts("[data-table=stack] tbody tr"))
        .containsExactly(
            "helper [inline] lib/helper.c:7",
            "second fs/new.c:52 this line is changed",
            "first fs/new.c:45 this function is changed, but not this line");
  }

  @Test
  void eachLineOfASeriesHasItsOwnCoverage() throws IOException {
    openSeries();
    browser.follow("Patch");

    assertThat(browser.texts(".diff > div"))
        .containsSubsequence(
            "not reached 31 + return -EINVAL; no program entered first",
            "reached 51 + return -EINVAL;",
            "gone in patch 4 + draft(b);",
            "- draft(b); added by patch 1",
            "reached 52 + finish(b);",
            "branch not seen - if (b > LIMIT) return -E2BIG; a check whose branch base must take;"
                + " needs an input for which b > LIMIT");
  }

  @Test
  void theHeaderNamesTheGuiltyPatchAndNoOther() throws IOException {
    openSeries(SampleSeries.BUG);

    assertThat(browser.texts("header").getFirst())
        .contains("It comes with patch 4/4: step 4", "A series of 4 patches")
        .doesNotContain("step 1");
    browser.follow("patch 4/4");
    assertThat(browser.texts("#target")).containsExactly("step 4");
    assertThat(browser.run(TARGET_IN_SIGHT)).isEqualTo(true);
  }

  @Test
  void theTabsAgreeOnTheCounts() throws IOException {
    openSeries(SampleSeries.BUG);

    assertThat(browser.texts("header").getFirst())
        .contains(
            "4 of 5 reachable changed lines ran",
            "5,000 programs on patched (4,900 from the fuzzer), 4,000 on base");
    browser.follow("Patch");
    assertThat(browser.texts(".legend span")).contains("4 reached", "1 not reached");
    assertThat(browser.texts(".diff > .reached")).hasSize(4);
    browser.follow("VMs");
    assertThat(browser.texts("h2"))
        .containsExactly("Patched kernel: 5,000 programs", "Base kernel: 4,000 programs");
    browser.follow("Charts");
    assertThat(browser.run("return plots[0].data[1].at(-1)")).isEqualTo(4L);
    assertThat(browser.texts("[data-table=activities] tbody tr")).containsExactly("explore 100.0%");
  }

  @Test
  void aLeakShowsItsCountsAndPromisesNoCrash() throws IOException {
    Finding leak =
        Finding.builder(FindingKind.LEAK, "leak of memory allocated in second", 4)
            .status(Status.PATCHED_ONLY, "It grows.", 9.0)
            .frames(SampleSeries.BUG.frames())
            .reproducer(SampleSeries.BUG.reproducer())
            .addFiles(List.of("patched_report"))
            .build();
    write(leak, "patched_report", "64 runs left 64 more objects");
    openSeries(leak);

    assertThat(browser.texts("main").getFirst()).doesNotContain("shows the bug again");
    browser.follow(leak.title());
    browser.expect("pre", "64 more objects");
    assertThat(browser.texts("h3"))
        .containsSubsequence("Where it was allocated", "Reproducer", "Report");
  }

  @Test
  void theChecksAreNamedAsInTheOtherReports() throws IOException {
    openSeries(SampleSeries.BUG);

    assertThat(browser.texts("[data-table=checks] tbody tr"))
        .containsExactly("return values 4,000");
    assertThat(browser.texts("li"))
        .contains(BugKind.OBJECT_LEAK.phrase())
        .doesNotContain(BugKind.CRASH.phrase());
  }

  @Test
  void theVmsOfAFinishedRunAreStopped() throws IOException {
    openSeries();
    browser.follow("VMs");

    assertThat(browser.texts("td[data-label=State]")).containsExactly("stopped", "stopped");
  }

  @Test
  void aRunWithNoFindingLeadsWithWhatToDoAndWhatDidNotRun() throws IOException {
    openSeries();

    assertThat(browser.texts("h2")).startsWith("What to do next", "What was not tested");
    assertThat(browser.texts("#reasons").getFirst()).contains("more -time");
    assertThat(browser.texts("[data-table=gaps] tbody tr"))
        .containsExactly(
            "fs/old.c:31 in base if (b > LIMIT) return -E2BIG; A removed check that base was not"
                + " seen to take: needs an input for which b > LIMIT",
            "fs/new.c:31 return -EINVAL; Not reached: no program entered first");
    browser.follow("fs/old.c:31 in base");
    assertThat(browser.texts("#target").getFirst()).contains("-E2BIG");
    browser.back();
    browser.follow("fs/new.c:31");
    assertThat(browser.texts("#target").getFirst()).startsWith("not reached 31");
  }

  @Test
  void aFrameLeadsToTheDiffAndBack() throws IOException {
    browser.resize(1100, 300);
    openSeries(SampleSeries.BUG);
    browser.go(BUG);

    browser.follow("this line is changed");
    assertThat(browser.texts("#target").getFirst())
        .contains("finish(b)", "This line is on the stack of WARNING in second");
    assertThat(browser.run(TARGET_IN_SIGHT)).isEqualTo(true);
    browser.click("*[@id='target']//a", "WARNING in second");
    browser.expect("tr[@id='target']", "fs/new.c:52");
    assertThat(browser.run(TARGET_IN_SIGHT)).isEqualTo(true);
    // Another function's change is nearer to this frame.
    browser.follow("this function is changed");
    assertThat(browser.texts("#target").getFirst())
        .contains("31 + return -EINVAL;", "first, at line 45");
  }

  @Test
  void theBackButtonAndTheTabsKeepThePlace() throws Exception {
    openOffline(SampleRuns.run(workdir, List.of(), 2, 200, true));
    browser.follow("Patch");
    browser.run("scrollTo(0, 1500)");

    browser.follow("reached");
    browser.back();
    browser.await(() -> browser.run("return scrollY").equals(1500L));
    browser.follow("VMs");
    assertThat(browser.run("return scrollY")).isEqualTo(0L);
    browser.follow("Patch");
    assertThat(browser.run("return scrollY")).isEqualTo(1500L);
  }

  @Test
  void reproducersCanBeSavedWholeAndCopiedOffline(@TempDir Path downloads) throws Exception {
    String large = "/* \u00e9 */\n" + "int x;\n".repeat(50_000);
    write(SampleSeries.BUG, "repro.c", large);
    write(SampleSeries.BUG, "repro.prog", "#{}\ngetpid()\n");
    write(SampleSeries.BUG, "patched_report", large);
    openSeries(SampleSeries.BUG);
    browser.go(BUG);

    assertThat(browser.download("repro.c", downloads)).isEqualTo(large);
    assertThat(copied("Copy repro.prog")).isEqualTo("#{}\ngetpid()\n");
    // As on a page that another host serves over plain HTTP.
    browser.run("Object.defineProperty(navigator, 'clipboard', {value: undefined})");
    assertThat(copied("Copy")).startsWith("syz-diff rerun . ");
    browser.follow("patched_report");
    browser.expect("p[@role='alert']", "only the end of the file");
  }

  private String copied(String label) {
    String button = "button[. = '%s']".formatted(label);
    browser.click(button, label);
    browser.expect(button + "/../span", "Copied");
    browser.run(
        "document.body.append(Object.assign(document.createElement('textarea'), {id: 'pad'}))");
    browser.type("#pad", Keys.chord(Keys.CONTROL, "v"));
    return (String)
        browser.run("const pad = document.getElementById('pad'); pad.remove(); return pad.value");
  }

  @Test
  void theFilterOfCallsIgnoresCaseAndCanKeepOnlyTheDisabled() throws IOException {
    openSeries();
    browser.follow("Calls");

    browser.type("input[type=search]", "IOCTL");
    assertThat(browser.texts("tbody code")).containsExactly("ioctl$KVM_RUN", "ioctl$FIONREAD");
    browser.click("label", "Only disabled");
    browser.type("input[type=search]", " no /DEV");
    browser.follow("VMs");
    browser.follow("Calls");
    assertThat(browser.texts("tbody code")).containsExactly("ioctl$KVM_RUN");
  }

  @Test
  void nothingIsClippedOnAPhone() throws IOException {
    browser.resize(360, 700);
    for (RunSnapshot run :
        List.of(
            SampleRuns.regression(workdir), SampleSeries.run(workdir, List.of(SampleSeries.BUG)))) {
      openOffline(run);
      String finding = "finding/" + run.result().findings().getFirst().id();
      for (String part :
          List.of("findings", finding, "patch", "charts", "vms", "calls", "configs")) {
        browser.go("#/" + part);
        assertThat(
                browser.run(
                    "return [...document.querySelectorAll('body *')].filter(node =>"
                        + " node.getBoundingClientRect().right > innerWidth).map(node => node.outerHTML)"))
            .as(part)
            .isEqualTo(List.of());
      }
    }
  }

  @Test
  void aWrongLinkSaysSo() throws IOException {
    openSeries(SampleSeries.BUG);

    Map.of(
            "#/nowhere",
            "no part",
            "#/finding/%zz",
            "no part",
            "#/finding/0123",
            "no such finding",
            "#/file/" + SampleSeries.BUG.id() + "/absent",
            "no file",
            "#/program/constructor",
            "no such program",
            "#/patch/9",
            "no patch",
            "#/patch/line/fs%2Fnew.c/999",
            "does not show fs/new.c:999")
        .forEach((hash, why) -> {
          browser.go(hash);
          assertThat(browser.texts("[role=alert]"))
              .as(hash)
              .singleElement()
              .asString()
              .contains(why);
        });
  }

  @Test
  void theLivePageUpdatesItselfAndSaysWhenItsServerHasGone() throws IOException {
    RunSnapshot crashed = SampleRuns.run(workdir, List.of(SampleSeries.BUG), 1, 3, false);
    writeReport(crashed);
    AtomicReference<RunSnapshot> run =
        new AtomicReference<>(SampleRuns.run(workdir, List.of(), 1, 3, false));
    try (PageServer server = new PageServer(HostAndPort.fromString(":0"), workdir, run::get)) {
      browser.open(server.url());
      browser.expect("h1", "running");
      run.set(crashed);
      browser.expect("h1", "regression (running)");
      browser.follow("report");
      browser.expect("pre", "the oops </script>");
      browser.follow("VMs");
      browser.expect("td", "fuzzing");
    }
    browser.expect("p[@role='alert']", workdir.resolve("report.html").toString());
    browser.expect("h1", "no connection");
    browser.expect("td", "unknown");
    browser.back();
    browser.expect("main//p[@role='alert']", "The server does not answer. The file is crashes/");
  }

  @Test
  void aHugeRunIsDrawnAPartAtATime() throws IOException {
    List<Finding> findings =
        IntStream.range(0, 1000)
            .mapToObj(n -> SampleRuns.finding("BUG in f" + n, Status.SUSPECTED))
            .toList();
    openOffline(SampleRuns.run(workdir, findings, 40, 500, true));
    browser.expect("h2", "Suspected (1,000)");
    assertThat(browser.texts("[data-table^=findings] tbody tr")).hasSize(100);
    browser.click("button", "900 left");
    browser.expect("a", "BUG in f599");
    browser.follow("Patch");
    assertThat(browser.texts(".diff")).hasSize(3);
    browser.click("summary", "fs/file39.c");
    browser.expect("details[last()]//div[@class='reached']", "</script>");
    browser.go("#/patch/line/fs%2Ffile20.c/250");
    assertThat(browser.run(TARGET_IN_SIGHT)).isEqualTo(true);
  }
}
