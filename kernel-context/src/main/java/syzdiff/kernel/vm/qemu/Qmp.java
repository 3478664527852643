package syzdiff.kernel.vm.qemu;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A connection to QEMU's control socket. One command at a time, each with a time limit. */
final class Qmp implements Closeable {
  private final ObjectMapper json = new ObjectMapper();
  private final SocketChannel socket;
  private final BlockingQueue<JsonNode> replies = new LinkedBlockingQueue<>();
  private int lastId;

  Qmp(SocketChannel socket) {
    this.socket = socket;
    Thread.ofVirtual().name("qmp").start(this::readReplies);
  }

  /** QEMU understood a command and turned it down. */
  static final class Refusal extends IOException {
    private static final long serialVersionUID = 1;

    Refusal(String message) {
      super(message);
    }
  }

  JsonNode execute(String command, Map<String, ?> arguments, Duration limit)
      throws IOException, InterruptedException {
    int id = ++lastId;
    socket.write(
        ByteBuffer.wrap(
            json.writeValueAsBytes(Map.of("execute", command, "arguments", arguments, "id", id))));
    while (true) {
      JsonNode reply = nextReply(limit);
      if (reply == null) {
        throw new IOException("QEMU did not answer " + command + " in " + limit.toSeconds() + " s");
      } else if (reply.isMissingNode()) {
        throw new EOFException("QEMU has exited");
      } else if (reply.path("id").asInt() == id) {
        if (reply.has("error")) {
          throw new Refusal(command + ": " + reply.path("error").path("desc").asText());
        }
        return reply.path("return");
      }
    }
  }

  /** Runs a command of the human monitor, and returns what it prints. */
  @CanIgnoreReturnValue
  String human(String command, Duration limit) throws IOException, InterruptedException {
    String output =
        execute("human-monitor-command", Map.of("command-line", command), limit).asText().strip();
    if (output.contains("Error")) {
      throw new Refusal(command + ": " + output);
    }
    return output;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  /** Waits a second at a time, so that a pause of the host counts as one second. */
  private @Nullable JsonNode nextReply(Duration limit) throws InterruptedException {
    JsonNode reply = null;
    for (long waited = 0; reply == null && waited < limit.toSeconds(); waited++) {
      reply = replies.poll(1, TimeUnit.SECONDS);
    }
    return reply;
  }

  private void readReplies() {
    try (var messages =
        json.readerFor(JsonNode.class).<JsonNode>readValues(Channels.newInputStream(socket))) {
      while (messages.hasNextValue()) {
        JsonNode message = messages.nextValue();
        if (message.has("id")) {
          replies.add(message);
        }
      }
    } catch (IOException e) {
      // QEMU is gone, which the marker below reports.
    } finally {
      replies.add(json.missingNode());
    }
  }
}
