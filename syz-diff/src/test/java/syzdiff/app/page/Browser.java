package syzdiff.app.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.openqa.selenium.By;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** A real Chromium. Looking an element up waits for it, up to a deadline. */
public final class Browser implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofSeconds(60);
  private static final Duration POLL = Duration.ofMillis(50);

  private final ChromeDriver driver;

  /** Gives all tests one browser, and skips them if there is none. */
  public static final class Shared implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == Browser.class;
    }

    @Override
    public Browser resolveParameter(ParameterContext parameter, ExtensionContext context) {
      Browser browser =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .computeIfAbsent(Browser.class, key -> new Browser(), Browser.class);
      browser.resize(1100, 700);
      return browser;
    }
  }

  /** To be called before a browser is asked for. */
  public static void assumeInstalled() {
    assumeTrue(
        onPath("chromium").isPresent() && onPath("chromedriver").isPresent(),
        "chromium and chromedriver are not installed");
  }

  private static Optional<Path> onPath(String program) {
    return Splitter.on(':')
        .splitToStream(System.getenv("PATH"))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium").orElseThrow().toFile())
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
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver").orElseThrow().toFile())
                .build(),
            options);
    driver.manage().timeouts().implicitlyWait(DEADLINE);
  }

  /** A window cannot be made as narrow as a phone, so this sets the viewport. */
  void resize(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  public void open(String url) {
    driver.get(url);
  }

  /** Goes to a part of the page that is open, and waits until it is drawn. */
  void go(String hash) {
    driver.executeAsyncScript(
        "addEventListener('hashchange', () => arguments[1](), {once: true}); location.hash = arguments[0]",
        hash);
  }

  void back() {
    driver.navigate().back();
  }

  /** Clicks the first link with this text. A live page may redraw at any time, hence a script. */
  public void follow(String text) {
    String path = "//a[contains(., \"%s\")]".formatted(text);
    driver.findElement(By.xpath(path));
    driver.executeAsyncScript(
        "addEventListener('hashchange', () => arguments[1](), {once: true});"
            + " document.evaluate(arguments[0], document).iterateNext().click()",
        path);
  }

  /** Clicks with the mouse. {@code tag} may be any XPath step. */
  void click(String tag, String text) {
    driver.findElement(By.xpath("//%s[contains(., \"%s\")]".formatted(tag, text))).click();
  }

  void type(String selector, CharSequence... keys) {
    driver.findElement(By.cssSelector(selector)).sendKeys(keys);
  }

  /** Waits for an element with this text, and checks that no untrusted text became markup. */
  public void expect(String tag, String text) {
    driver.findElement(By.xpath("//%s[contains(., \"%s\")]".formatted(tag, text)));
    assertThat(run("return window.hacked ?? document.images.length")).isEqualTo(0L);
  }

  /** The text of each match as it is rendered, with single spaces. It does not wait. */
  public List<String> texts(String selector) {
    Object texts =
        run(
            "return [...document.querySelectorAll(arguments[0])]"
                + ".map(node => node.innerText.replace(/\\s+/g, ' ').trim())",
            selector);
    return ((List<?>) texts).stream().map(String::valueOf).toList();
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Clicks a button that saves a file, and returns what it saved. */
  public String download(String name, Path folder) throws IOException, InterruptedException {
    driver.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", folder.toString()));
    click("button", "Download " + name);
    // The name may be taken by an empty file before the content is moved there.
    await(() -> folder.resolve(name).toFile().length() > 0);
    return Files.readString(folder.resolve(name));
  }

  void await(BooleanSupplier condition) throws InterruptedException {
    Instant deadline = Instant.now().plus(DEADLINE);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as("the wait for the browser").isBefore(deadline);
      Thread.sleep(POLL);
    }
  }

  @Override
  public void close() {
    driver.quit();
  }
}
