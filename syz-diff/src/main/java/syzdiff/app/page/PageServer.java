package syzdiff.app.page;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import syzdiff.app.result.RunSnapshot;
import syzdiff.prog.error.UserException;

/** Serves one run, read-only. */
public final class PageServer implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(PageServer.class);

  private final HttpServer server;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final Routes routes;
  private final String host;

  /**
   * Starts serving. An address with no host means loopback.
   *
   * @throws UserException if the address cannot be bound
   */
  public PageServer(HostAndPort address, Path workdir, Supplier<RunSnapshot> run) {
    this.host = address.getHost().isEmpty() ? "127.0.0.1" : address.getHost();
    this.routes = new Routes(workdir, run);
    try {
      server = HttpServer.create(new InetSocketAddress(host, address.getPortOrDefault(0)), 0);
    } catch (IOException e) {
      throw new UserException(
          "cannot serve the page at %s: %s. Choose another address with -http; port 0 takes a free one."
              .formatted(address, e.getMessage()),
          e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public String url() {
    return "http://" + HostAndPort.fromParts(host, server.getAddress().getPort()) + "/";
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      if (!isOwnHost(exchange.getRequestHeaders().getFirst("Host"))) {
        refuse(exchange, 403, "This server does not answer to that host name.");
      } else if (!Set.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
        exchange.getResponseHeaders().set("Allow", "GET, HEAD");
        refuse(exchange, 405, "This server is read-only.");
      } else {
        answer(exchange);
      }
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    Optional<Routes.Content> content;
    try {
      content = routes.get(exchange.getRequestURI().getPath());
    } catch (IOException | RuntimeException e) {
      log.debug("cannot answer {}", exchange.getRequestURI(), e);
      refuse(exchange, 500, "Cannot read the run: " + e.getMessage());
      return;
    }
    if (content.isPresent()) {
      send(exchange, 200, content.get());
    } else {
      refuse(exchange, 404, "This run has no such page or file. Its page is at /.");
    }
  }

  /**
   * A foreign name is how DNS rebinding lets another site read a local server; addresses are not.
   */
  private boolean isOwnHost(@Nullable String header) {
    try {
      String name = HostAndPort.fromString(String.valueOf(header)).getHost();
      return name.equalsIgnoreCase(host)
          || name.equalsIgnoreCase("localhost")
          || InetAddresses.isInetAddress(name);
    } catch (IllegalArgumentException malformed) {
      return false;
    }
  }

  private static void refuse(HttpExchange exchange, int status, String why) throws IOException {
    send(exchange, status, Routes.Content.text("text/plain", why + "\n"));
  }

  private static void send(HttpExchange exchange, int status, Routes.Content content)
      throws IOException {
    exchange.getResponseHeaders().set("Content-Type", content.type());
    exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
    exchange.getResponseHeaders().set("X-Frame-Options", "DENY");
    exchange.getResponseHeaders().set("Cache-Control", "no-store");
    boolean bodiless = exchange.getRequestMethod().equals("HEAD") || content.body().length == 0;
    exchange.sendResponseHeaders(status, bodiless ? -1 : content.body().length);
    if (!bodiless) {
      exchange.getResponseBody().write(content.body());
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
