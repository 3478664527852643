package syzdiff.app.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.app.result.RunSnapshot;
import syzdiff.app.result.SampleRuns;
import syzdiff.prog.error.UserException;

class PageServerTest {
  @TempDir Path workdir;
  @TempDir Path elsewhere;
  private PageServer server;
  private Path folder;

  @BeforeEach
  void start() throws IOException {
    RunSnapshot run = SampleRuns.regression(workdir);
    folder =
        Files.createDirectories(
            workdir.resolve("crashes").resolve(run.result().findings().getFirst().id()));
    server = new PageServer(HostAndPort.fromString(":0"), workdir, () -> run);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private String send(String method, String path, String host) throws IOException {
    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort())) {
      String request =
          "%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n".formatted(method, path, host);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private String get(String path) throws IOException {
    return send("GET", path, "localhost");
  }

  @Test
  void servesTheResultAndItsMetricsOnLoopback() throws IOException {
    assertThat(server.url()).startsWith("http://127.0.0.1:");
    assertThat(get("/api/result")).contains("\"verdict\" : \"regression\"");
    assertThat(get("/metrics")).contains("syz_diff_findings{status=\"patched-only\"} 1");
  }

  @Test
  void refusesForeignHostsAndWrites() throws IOException {
    assertThat(send("GET", "/api/result", "other.invalid")).startsWith("HTTP/1.1 403");
    assertThat(send("POST", "/api/result", "localhost")).startsWith("HTTP/1.1 405");
  }

  @Test
  void servesOnlyTheFilesThatAFindingLists() throws IOException {
    Files.writeString(folder.resolve("patched_report"), "<b>oops</b>");
    Files.writeString(folder.resolve("unlisted"), "private");
    String base = "/crashes/" + folder.getFileName();
    assertThat(get(base + "/patched_report")).contains("text/plain").endsWith("<b>oops</b>");
    assertThat(get(base + "/unlisted")).startsWith("HTTP/1.1 404");
    assertThat(get(base + "/..%2f..%2flock")).startsWith("HTTP/1.1 404");
  }

  @Test
  void followsNoLinkOutOfTheWorkdir() throws IOException {
    Files.createSymbolicLink(
        folder.resolve("patched_report"), Files.writeString(elsewhere.resolve("file"), "private"));
    assertThat(get("/crashes/" + folder.getFileName() + "/patched_report"))
        .startsWith("HTTP/1.1 404");
  }

  @Test
  void aPortInUseIsAClearError() {
    HostAndPort taken = HostAndPort.fromParts("127.0.0.1", URI.create(server.url()).getPort());
    assertThatThrownBy(() -> new PageServer(taken, workdir, () -> null))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("Choose another address");
  }
}
