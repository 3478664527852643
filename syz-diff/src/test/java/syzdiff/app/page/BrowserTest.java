package syzdiff.app.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.repro.finding.Finding;
import syzdiff.repro.finding.Status;

/** The page in a real Chromium. Looking an element up waits for it, up to a deadline. */
class BrowserTest {
  private static ChromeDriver browser;

  @TempDir Path workdir;

  private static Optional<Path> onPath(String program) {
    return Splitter.on(':')
        .splitToStream(System.getenv("PATH"))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  @BeforeAll
  static void start() {
    Optional<Path> chromium = onPath("chromium");
    Optional<Path> driver = onPath("chromedriver");
    assumeTrue(
        chromium.isPresent() && driver.isPresent(), "chromium and chromedriver are not installed");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(chromium.get().toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(driver.get().toFile()).build(),
            options);
    browser.manage().timeouts().implicitlyWait(Duration.ofSeconds(60));
  }

  @AfterAll
  static void stop() {
    if (browser != null) {
      browser.quit();
    }
  }

  private void openOffline(RunSnapshot run) throws IOException {
    browser.get(
        Files.writeString(workdir.resolve("report.html"), Page.offline(workdir, run))
            .toUri()
            .toString());
  }

  private static void follow(String link) {
    browser.findElement(By.partialLinkText(link)).click();
  }

  private static void expect(String tag, String text) {
    assertThat(
            browser
                .findElement(By.xpath("//%s[contains(., \"%s\")]".formatted(tag, text)))
                .isDisplayed())
        .isTrue();
    assertThat(browser.executeScript("return window.hacked ?? document.images.length"))
        .isEqualTo(0L);
  }

  private static long count(String selector) {
    return (Long)
        browser.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
  }

  private void writeReport(Finding finding) throws IOException {
    Path folder = Files.createDirectories(workdir.resolve("crashes").resolve(finding.id()));
    Files.writeString(folder.resolve("patched_report"), "the oops " + SampleRuns.HOSTILE);
  }

  @Test
  void theOfflinePageShowsEverythingAsText() throws IOException {
    RunSnapshot run = SampleRuns.regression(workdir);
    writeReport(run.result().findings().getFirst());
    openOffline(run);
    expect("h1", "regression");
    follow("WARNING in </script><img");
    expect("tr[@class='marked code']", "fs/a b.c:12");
    expect("p", "patch 2/3");
    expect("pre", "-config '/configs/it'\\''s.cfg'");
    follow("patched_report");
    expect("pre", "the oops </script>");
    follow("Patch");
    expect("div[@class='not_built']", "needs CONFIG_X");
    follow("reached");
    expect("pre", "getpid()");
    follow("Charts");
    expect("h3", "Programs a second");
    assertThat(count("canvas")).isEqualTo(3);
    for (Map.Entry<String, String> tab :
        Map.of(
                "VMs",
                "base-0",
                "Calls",
                "disabled: </script>",
                "Corpus",
                "No corpus",
                "Configs",
                "<img src=x")
            .entrySet()) {
      follow(tab.getKey());
      expect("main", tab.getValue());
    }
    assertThat(browser.executeScript("return performance.getEntriesByType('resource').length"))
        .isEqualTo(0L);
  }

  @Test
  void theLivePageUpdatesItself() throws IOException {
    AtomicReference<RunSnapshot> run =
        new AtomicReference<>(SampleRuns.run(workdir, List.of(), 1, 3, false));
    try (PageServer server = new PageServer(HostAndPort.fromString(":0"), workdir, run::get)) {
      browser.get(server.url());
      expect("h1", "running");
      RunSnapshot ended = SampleRuns.regression(workdir);
      writeReport(ended.result().findings().getFirst());
      run.set(ended);
      expect("h1", "regression");
      follow("report");
      expect("pre", "the oops </script>");
    }
  }

  @Test
  void aHugeRunIsDrawnAPartAtATimeAndFitsANarrowScreen() throws IOException {
    List<Finding> findings =
        IntStream.range(0, 1000)
            .mapToObj(n -> SampleRuns.finding("BUG in f" + n, Status.SUSPECTED))
            .toList();
    browser.manage().window().setSize(new Dimension(400, 800));
    openOffline(SampleRuns.run(workdir, findings, 40, 500, true));
    expect("h2", "Suspected (1,000)");
    assertThat(count("tbody tr")).isEqualTo(100);
    browser.findElement(By.tagName("button")).click();
    expect("a", "BUG in f599");
    follow("Patch");
    expect("summary", "fs/file39.c");
    assertThat(count(".diff > div")).isLessThan(2000);
    browser.findElement(By.xpath("//summary[contains(., 'fs/file39.c')]")).click();
    expect("details[last()]//div[@class='reached']", "</script>");
    assertThat(browser.executeScript("return document.documentElement.scrollWidth <= innerWidth"))
        .isEqualTo(true);
  }
}
