package syzdiff.app.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import syzdiff.app.result.ResultFiles;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;

/**
 * A client of Patchwork's REST API. It follows pages, and waits out a server that is busy or
 * briefly down. Every failure of a request is a {@link PatchworkException}.
 */
@Internal
public final class PatchworkApi {
  public static final String TOKEN_VARIABLE = "PATCHWORK_TOKEN";

  /** For a whole answer. The mbox of a large series takes the server a while. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);
  private static final int TRIES = 4;
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(15);
  private static final Pattern API_ROOT = Pattern.compile(".*/api(/[\\d.]+)?");
  private static final Pattern NEXT_PAGE = Pattern.compile("<([^<>]+)>; *rel=\"next\"");

  private final HttpClient client = HttpClient.newBuilder().connectTimeout(CONNECT_TIMEOUT).build();
  private final URI root;
  private final @Nullable String token;

  /**
   * @param url the server, or its API root
   * @param token null to only read
   */
  public PatchworkApi(URI url, @Nullable String token) {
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
    String bare = CharMatcher.is('/').trimTrailingFrom(url.toString());
    this.root = URI.create(API_ROOT.matcher(bare).matches() ? bare + "/" : bare + "/api/");
    this.token = token;
  }

  /** Returns the value of {@link #TOKEN_VARIABLE}, if it has the form of a token. */
  public static String checkedToken(@Nullable String value) {
    if (value == null || !value.strip().matches("[!-~]+")) {
      throw new UserException("-patchwork needs an API token in the variable " + TOKEN_VARIABLE);
    }
    return value.strip();
  }

  /** It ends in a slash. */
  public URI root() {
    return root;
  }

  /**
   * Asks for the list of users, which only a user who is logged in may see.
   *
   * @throws PatchworkException if the server gives no clear answer
   * @throws UserException of no narrower type if it refuses the token
   */
  public void verifyToken() throws InterruptedException {
    try {
      read(root.resolve("users/?per_page=1"));
    } catch (PatchworkException e) {
      if (!e.isForbidden()) {
        throw e;
      }
      throw new UserException(
          "the token in %s is refused. Make a new one on your Patchwork profile page. %s"
              .formatted(TOKEN_VARIABLE, e.getMessage()),
          e);
    }
  }

  /** One object, at a path below the API root. */
  public JsonNode get(String path) throws InterruptedException {
    return json(read(root.resolve(path)));
  }

  /** The objects of all pages of a list. */
  public List<JsonNode> list(String path) throws InterruptedException {
    return list(path, Integer.MAX_VALUE);
  }

  /** The objects of the first pages of a list. */
  List<JsonNode> list(String path, int pages) throws InterruptedException {
    List<JsonNode> objects = new ArrayList<>();
    Optional<URI> next = Optional.of(root.resolve(path));
    for (int page = 0; page < pages && next.isPresent(); page++) {
      HttpResponse<byte[]> response = read(next.get());
      json(response).forEach(objects::add);
      next =
          NEXT_PAGE
              .matcher(String.join(",", response.headers().allValues("Link")))
              .results()
              .findFirst()
              .map(link -> onThisServer(link.group(1)));
    }
    return objects;
  }

  /** A file whose URL the server gave, such as an mbox. */
  public byte[] download(String url) throws InterruptedException {
    return read(onThisServer(url)).body();
  }

  /** Whether the patch has this very check. */
  public boolean has(long patch, PatchworkCheck check) throws InterruptedException {
    return list(checks(patch) + "?context=" + check.context()).stream()
        .anyMatch(each ->
            each.path("context").asText().equals(check.context())
                && each.path("state").asText().equals(check.state())
                && each.path("description").asText().equals(check.description()));
  }

  /** Adds a check. A request that failed may still have added it, so a retry looks first. */
  public void post(long patch, PatchworkCheck check) throws InterruptedException {
    HttpRequest.Builder post =
        request(root.resolve(checks(patch)))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(ResultFiles.json(check)));
    for (int tries = 1; ; tries++) {
      try {
        send(post);
        return;
      } catch (PatchworkException e) {
        waitOrThrow(e, tries);
      }
      if (has(patch, check)) {
        return;
      }
    }
  }

  private static String checks(long patch) {
    return "patches/" + patch + "/checks/";
  }

  /** Behind a proxy, Patchwork's own URLs can name another scheme or host. No token goes there. */
  private URI onThisServer(String url) {
    URI given = URI.create(url);
    String query = given.getRawQuery() == null ? "" : "?" + given.getRawQuery();
    String path = CharMatcher.is('/').trimLeadingFrom(String.valueOf(given.getRawPath()));
    return URI.create(root.resolve("/") + path + query);
  }

  private HttpResponse<byte[]> read(URI address) throws InterruptedException {
    for (int tries = 1; ; tries++) {
      try {
        return send(request(address));
      } catch (PatchworkException e) {
        waitOrThrow(e, tries);
      }
    }
  }

  private static void waitOrThrow(PatchworkException failure, int tries)
      throws InterruptedException {
    Duration wait = failure.retryAfter().orElse(Duration.ofSeconds(1L << (tries - 1)));
    if (!failure.mayPass() || tries == TRIES || wait.compareTo(LONGEST_WAIT) > 0) {
      throw failure;
    }
    Thread.sleep(wait);
  }

  private HttpRequest.Builder request(URI address) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(address)
            .header("Accept", "application/json")
            .header("User-Agent", "syz-diff");
    return token == null ? request : request.header("Authorization", "Token " + token);
  }

  private HttpResponse<byte[]> send(HttpRequest.Builder builder) throws InterruptedException {
    HttpRequest request = builder.build();
    // A request's own timeout ends with the headers, and would wait for a stalled body for ever.
    Future<HttpResponse<byte[]>> pending =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArray());
    HttpResponse<byte[]> response;
    try {
      response = pending.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new PatchworkException(
          "Patchwork does not answer at %s: %s"
              .formatted(request.uri(), e.getCause() == null ? e : e.getCause()),
          e);
    } finally {
      pending.cancel(true);
    }
    if (response.statusCode() / 100 != 2) {
      String detail =
          response
              .headers()
              .firstValue("Location")
              .map(place -> "it has moved to " + place)
              .orElseGet(() -> Ascii.truncate(new String(response.body(), UTF_8), 200, "..."));
      throw new PatchworkException(
          "Patchwork answered %d to %s: %s".formatted(response.statusCode(), request.uri(), detail),
          response.statusCode(),
          response
              .headers()
              .firstValue("Retry-After")
              .map(Longs::tryParse)
              .map(Duration::ofSeconds));
    }
    return response;
  }

  private static JsonNode json(HttpResponse<byte[]> response) {
    try {
      return new ObjectMapper().readTree(response.body());
    } catch (IOException e) {
      throw new PatchworkException(
          "the answer to %s is not JSON. Is that a Patchwork server?".formatted(response.uri()), e);
    }
  }
}
