package syzdiff.cluster.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of Patchwork's REST API that {@code watch} uses, on loopback, for one project. Like the
 * real server, it pages with Link headers, lists events newest first unless told otherwise, keeps
 * every check that it is sent, and leaves the cover letter out of a series' mbox.
 */
public final class PatchworkStandIn implements AutoCloseable {
  public static final String PROJECT = "linux-fs";
  public static final String TOKEN = "secret";
  private static final int PAGE = 2;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern ROUTE = Pattern.compile("(\\D*)(\\d*)(\\D*)");

  private final HttpServer server;
  private final List<StoredSeries> series = new ArrayList<>();
  private final List<ObjectNode> events = new ArrayList<>();
  private final Map<Integer, List<JsonNode>> checks = new TreeMap<>();
  private final Deque<Integer> readFailures = new ArrayDeque<>();
  private int lostAnswers;
  private int postsLeft = Integer.MAX_VALUE;

  /** The mails by their place; a cover letter is at 0. Patch N of series S has the id 100 S + N. */
  private record StoredSeries(int total, TreeMap<Integer, String> mails) {
    Map<Integer, String> patches() {
      return mails.tailMap(1);
    }
  }

  public PatchworkStandIn() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Adds a series with no mails yet, and returns its id. */
  public synchronized int series(int total) {
    series.add(new StoredSeries(total, new TreeMap<>()));
    return series.size();
  }

  /** The last patch of a series gives its event. */
  public synchronized void receive(int id, int place, String mail) {
    StoredSeries stored = series.get(id - 1);
    stored.mails().put(place, mail);
    if (place > 0 && stored.patches().size() == stored.total()) {
      announce(id, LocalDateTime.now(ZoneOffset.UTC));
    }
  }

  synchronized void announce(int id, LocalDateTime date) {
    ObjectNode event = JSON.createObjectNode();
    event.put("id", events.size() + 1).put("category", "series-completed");
    event.put("date", date.toString()).putObject("payload").putObject("series").put("id", id);
    events.add(event);
  }

  /** The next GET requests are answered with these. */
  public synchronized void failReads(Integer... statuses) {
    readFailures.addAll(List.of(statuses));
  }

  /** The next check is stored, but a proxy answers with an error. */
  public synchronized void loseAnAnswer() {
    lostAnswers++;
  }

  /** After this many more checks, every POST is answered with 503. */
  public synchronized void acceptChecks(int count) {
    postsLeft = count;
  }

  /** The states of the checks, by the id of their patch. */
  public synchronized Map<Integer, List<String>> states() {
    Map<Integer, List<String>> states = new TreeMap<>();
    checks.forEach(
        (id, own) -> states.put(id, own.stream().map(c -> c.get("state").asText()).toList()));
    return states;
  }

  public synchronized JsonNode check(int patch) {
    return checks.get(patch).getLast();
  }

  private synchronized void handle(HttpExchange exchange) throws IOException {
    String authorization = exchange.getRequestHeaders().getFirst("Authorization");
    Matcher route = ROUTE.matcher(exchange.getRequestURI().getPath());
    if (authorization != null && !authorization.equals("Token " + TOKEN)) {
      answer(exchange, 403, "{\"detail\": \"Invalid token.\"}");
    } else if (!route.matches()) {
      answer(exchange, 404, "{}");
    } else if (exchange.getRequestMethod().equals("POST")) {
      post(exchange, authorization != null, Integer.parseInt(route.group(2)));
    } else if (!readFailures.isEmpty()) {
      answer(exchange, readFailures.remove(), "<html>Try again later</html>");
    } else {
      int id = route.group(2).isEmpty() ? 0 : Integer.parseInt(route.group(2));
      get(exchange, route.group(1) + route.group(3), id, authorization != null);
    }
  }

  private void post(HttpExchange exchange, boolean loggedIn, int patch) throws IOException {
    if (!loggedIn || postsLeft == 0) {
      answer(exchange, loggedIn ? 503 : 403, "{}");
      return;
    }
    postsLeft--;
    checks
        .computeIfAbsent(patch, id -> new ArrayList<>())
        .add(JSON.readTree(exchange.getRequestBody()));
    answer(exchange, lostAnswers > 0 ? 502 : 201, "{}");
    lostAnswers = Math.max(0, lostAnswers - 1);
  }

  private void get(HttpExchange exchange, String route, int id, boolean loggedIn)
      throws IOException {
    switch (route) {
      case "/api/users/" -> answer(exchange, loggedIn ? 200 : 403, "[]");
      case "/api/projects/" + PROJECT + "/" -> answer(exchange, 200, "{\"id\": 1}");
      case "/api/events/" -> page(exchange, events(query(exchange)));
      case "/api/patches//checks/" -> page(exchange, checks.getOrDefault(id, List.of()));
      case "/api/series//" -> answer(exchange, 200, describe(id).toString());
      case "/cover//mbox/" ->
          answer(exchange, 200, mbox(List.of(series.get(id - 1).mails().get(0))));
      case "/series//mbox/" ->
          answer(exchange, 200, mbox(List.copyOf(series.get(id - 1).patches().values())));
      default -> answer(exchange, 404, "{\"detail\": \"Not found.\"}");
    }
  }

  private List<ObjectNode> events(Map<String, String> query) {
    LocalDateTime since = LocalDateTime.parse(query.get("since"));
    List<ObjectNode> found =
        events.stream()
            .filter(event -> PROJECT.equals(query.get("project")) && !date(event).isBefore(since))
            .sorted(Comparator.comparing(PatchworkStandIn::date))
            .toList();
    return "date".equals(query.get("order")) ? found : found.reversed();
  }

  private static LocalDateTime date(JsonNode event) {
    return LocalDateTime.parse(event.get("date").asText());
  }

  private ObjectNode describe(int id) {
    StoredSeries stored = series.get(id - 1);
    ObjectNode node = JSON.createObjectNode().put("id", id).put("name", "series " + id);
    node.put("received_all", stored.patches().size() >= stored.total());
    node.put("mbox", url() + "/series/" + id + "/mbox/").putNull("cover_letter");
    if (stored.mails().containsKey(0)) {
      node.putObject("cover_letter").put("mbox", url() + "/cover/" + id + "/mbox/");
    }
    stored
        .patches()
        .forEach((place, mail) ->
            node.withArray("patches")
                .addObject()
                .put("id", 100 * id + place)
                .put("msgid", mail.replaceFirst("(?s).*?Message-ID: (<[^>]*>).*", "$1")));
    return node;
  }

  private static String mbox(List<String> mails) {
    return String.join(
        "\n", mails.stream().map(m -> "From patchwork Mon Jan  5 10:00:00 2026\n" + m).toList());
  }

  private static Map<String, String> query(HttpExchange exchange) {
    String query = exchange.getRequestURI().getQuery();
    return query == null
        ? new HashMap<>()
        : new HashMap<>(Splitter.on('&').withKeyValueSeparator('=').split(query));
  }

  private void page(HttpExchange exchange, List<? extends JsonNode> all) throws IOException {
    int page = Integer.parseInt(query(exchange).getOrDefault("page", "1"));
    String list = url() + exchange.getRequestURI().toString().replaceFirst("&page=\\d+", "");
    String first = "<%s&page=1>; rel=\"first\"".formatted(list);
    String next = "<%s&page=%d>; rel=\"next\", ".formatted(list, page + 1);
    exchange.getResponseHeaders().add("Link", page * PAGE < all.size() ? next + first : first);
    answer(
        exchange,
        200,
        JSON.writeValueAsString(all.subList((page - 1) * PAGE, Math.min(page * PAGE, all.size()))));
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      if (status == 429 || status == 503) {
        exchange.getResponseHeaders().add("Retry-After", "0");
      }
      byte[] bytes = body.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
