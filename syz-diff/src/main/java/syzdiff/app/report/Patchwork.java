package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.Provenance;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.result.RunResult;
import syzdiff.prog.error.UserException;

/** Posts a result to a Patchwork server, as a check on each patch. */
public final class Patchwork {
  public static final String TOKEN_VARIABLE = "PATCHWORK_TOKEN";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Pattern PATCH_URL = Pattern.compile("(.*/patches/\\d+)(/checks)?");
  private static final Pattern API_ROOT = Pattern.compile(".*/api(/[\\d.]+)?");

  private final String url;
  private final String token;

  /**
   * Checks the settings, so that a mistake shows before the run and not after it.
   *
   * @param url the server, its API root, or one patch in the API
   */
  public Patchwork(URI url, @Nullable String token) {
    String host = String.valueOf(url.getHost());
    boolean loopback =
        host.equals("localhost")
            || (InetAddresses.isUriInetAddress(host)
                && InetAddresses.forUriString(host).isLoopbackAddress());
    if (url.getHost() == null
        || !("https".equals(url.getScheme()) || (loopback && "http".equals(url.getScheme())))) {
      throw new UserException(
          "-patchwork needs an https URL, since the token is sent to it: " + url);
    }
    if (token == null || !token.strip().matches("[!-~]+")) {
      throw new UserException("-patchwork needs an API token in the variable " + TOKEN_VARIABLE);
    }
    this.url = CharMatcher.is('/').trimTrailingFrom(url.toString());
    this.token = token.strip();
  }

  public void post(RunResult result) throws InterruptedException {
    try (HttpClient client = HttpClient.newBuilder().connectTimeout(TIMEOUT).build()) {
      Matcher patch = PATCH_URL.matcher(url);
      if (patch.matches()) {
        post(client, patch.group(1), PatchworkCheck.of(result));
        return;
      }
      Provenance.SeriesInfo series = result.provenance().series();
      List<Provenance.PatchInfo> patches = series == null ? List.of() : series.patches();
      if (patches.isEmpty() || patches.stream().anyMatch(each -> each.messageId().isEmpty())) {
        throw new UserException(
            "the patches have no Message-Id to look up; give -patchwork a patch's URL, such as "
                + api()
                + "/patches/123");
      }
      for (int i = 0; i < patches.size(); i++) {
        for (long id : find(client, patches.get(i).messageId())) {
          post(client, api() + "/patches/" + id, PatchworkCheck.of(result, i + 1));
        }
      }
    } catch (IOException e) {
      throw new UserException("cannot post the check to " + url + ": " + e, e);
    }
  }

  private String api() {
    return API_ROOT.matcher(url).matches() ? url : url + "/api";
  }

  /** A mail sent to several lists is a patch in each of their projects. */
  private List<Long> find(HttpClient client, String messageId)
      throws IOException, InterruptedException {
    String bare = CharMatcher.anyOf("<>").trimFrom(messageId);
    String answer =
        send(client, request(api() + "/patches/?msgid=" + URLEncoder.encode(bare, UTF_8)));
    List<Long> ids = new ArrayList<>();
    for (JsonNode patch : new ObjectMapper().readTree(answer)) {
      // A server that does not know the filter answers with every patch.
      if (patch.path("msgid").asText().equals(messageId)) {
        ids.add(patch.path("id").asLong());
      }
    }
    if (ids.isEmpty()) {
      throw new UserException(url + " has no patch with the Message-Id " + messageId);
    }
    return ids;
  }

  private void post(HttpClient client, String patch, PatchworkCheck check)
      throws IOException, InterruptedException {
    send(
        client,
        request(patch + "/checks/")
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(ResultFiles.json(check))));
  }

  private HttpRequest.Builder request(String address) {
    return HttpRequest.newBuilder(URI.create(address))
        .timeout(TIMEOUT)
        .header("Accept", "application/json")
        .header("Authorization", "Token " + token);
  }

  private static String send(HttpClient client, HttpRequest.Builder request)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() / 100 != 2) {
      throw new UserException(
          "Patchwork answered %d to %s: %s"
              .formatted(
                  response.statusCode(),
                  response.uri(),
                  Ascii.truncate(response.body(), 200, "...")));
    }
    return response.body();
  }
}
