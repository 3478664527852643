package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import syzdiff.app.result.RunResult;
import syzdiff.app.result.SampleRuns;

/** Against a stand-in for the endpoints of Patchwork's REST API that are used. */
class PatchworkTest {
  private static final Pattern CHECKS = Pattern.compile("/api/patches/(\\d+)/checks/");
  private static final Pattern LOOKUP = Pattern.compile("msgid=(\\d)@example.invalid");

  private final Map<Integer, JsonNode> checks = new ConcurrentHashMap<>();
  private final RunResult result = SampleRuns.regression(Path.of("work")).result();
  private final Set<Integer> forbidden = ConcurrentHashMap.newKeySet();
  private volatile boolean crossPosted;
  private HttpServer server;

  @BeforeEach
  void start() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/api/", this::handle);
    server.start();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  private void handle(HttpExchange exchange) throws IOException {
    Matcher post = CHECKS.matcher(exchange.getRequestURI().getPath());
    Matcher lookup = LOOKUP.matcher(String.valueOf(exchange.getRequestURI().getQuery()));
    if (!"Token secret".equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
      answer(exchange, 401, "{\"detail\": \"Invalid token.\"}");
    } else if (post.matches() && forbidden.contains(Integer.valueOf(post.group(1)))) {
      answer(exchange, 403, "{\"detail\": \"No permission.\"}");
    } else if (exchange.getRequestMethod().equals("POST") && post.matches()) {
      checks.put(
          Integer.valueOf(post.group(1)), new ObjectMapper().readTree(exchange.getRequestBody()));
      answer(exchange, 201, "{}");
    } else if (lookup.matches()) {
      String copy = "{\"id\": %1$s%2$s, \"msgid\": \"<%2$s@example.invalid>\"}";
      String other = crossPosted ? copy.formatted(20, lookup.group(1)) + ", " : "";
      answer(exchange, 200, "[" + other + copy.formatted(10, lookup.group(1)) + "]");
    } else {
      answer(exchange, 404, "{}");
    }
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, body.length());
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  private URI url(String path) {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort() + path);
  }

  @Test
  void onlyTheGuiltyPatchOfASeriesFails() throws Exception {
    new Patchwork(url("/"), "secret").post(result);
    assertThat(Maps.transformValues(checks, check -> check.get("state").asText()))
        .isEqualTo(Map.of(101, "warning", 102, "fail", 103, "warning"));
    assertThat(checks.get(102).get("context").asText()).isEqualTo("syz-diff");
  }

  @Test
  void anotherProjectsCopyThatRefusesTheCheckStopsNothing() throws Exception {
    crossPosted = true;
    forbidden.addAll(Set.of(201, 202, 203));
    new Patchwork(url("/"), "secret").post(result);
    assertThat(checks).containsOnlyKeys(101, 102, 103);
  }

  @Test
  void aPatchThatGetsNoCheckIsAnErrorAfterTheOthersHaveTheirs() {
    forbidden.add(101);
    assertThatThrownBy(() -> new Patchwork(url("/"), "secret").post(result))
        .hasMessageContainingAll("1 of 3 patches", "403");
    assertThat(checks).containsOnlyKeys(102, 103);
  }

  @Test
  void onlyARefusalOfTheTokenKeepsARunFromStarting() {
    assertThatThrownBy(new Patchwork(url(""), "wrong-token")::verifyToken)
        .hasMessageContaining("PATCHWORK_TOKEN is refused");
    assertThatCode(new Patchwork(url(""), "secret")::verifyToken).doesNotThrowAnyException();
  }

  @Test
  void aPatchsOwnUrlNeedsNoLookUp() throws Exception {
    new Patchwork(url("/api/patches/7/"), "secret").post(result);
    assertThat(checks).containsOnlyKeys(7);
  }

  @Test
  void aRefusalIsReportedWithoutTheToken() {
    assertThatThrownBy(() -> new Patchwork(url(""), "wrong-token").post(result))
        .hasMessageContainingAll("401", "Invalid token")
        .hasMessageNotContaining("wrong-token");
  }

  @Test
  void badSettingsAreRefusedBeforeAnythingIsSent() {
    assertThatThrownBy(() -> new Patchwork(url(""), null)).hasMessageContaining("PATCHWORK_TOKEN");
    assertThatThrownBy(() -> new Patchwork(URI.create("http://patchwork.invalid"), "secret"))
        .hasMessageContaining("https");
  }
}
