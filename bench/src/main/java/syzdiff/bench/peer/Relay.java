package syzdiff.bench.peer;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.DoubleSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sits between syzkaller and its executor and notes each result, since syzkaller counts no calls.
 * Its ssh tunnel always leads to 127.0.0.1, so it is told to listen on the same port of 127.0.0.2.
 */
final class Relay implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Relay.class);
  private static final String PEER_HOST = "127.0.0.2";

  /** An executor introduces itself with so many messages of other types. */
  private static final int HANDSHAKE = 2;

  private final Queue<Answer> answers = new ConcurrentLinkedQueue<>();
  private final ServerSocket server;

  /**
   * The result of one program.
   *
   * @param life counts the executor's connections, of which there is one for each boot
   */
  record Answer(double seconds, int life, int calls) {}

  Relay() throws IOException {
    server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  }

  /** For the config's rpc key. */
  String peerAddress() {
    return PEER_HOST + ":" + server.getLocalPort();
  }

  void start(DoubleSupplier clock) {
    spawn(() -> {
      for (int life = 0; ; life++) {
        join(server.accept(), life, clock);
      }
    });
  }

  List<Answer> answers() {
    return List.copyOf(answers);
  }

  private void join(Socket executor, int life, DoubleSupplier clock) {
    spawn(() -> {
      try (executor;
          Socket peer = new Socket(PEER_HOST, server.getLocalPort())) {
        executor.setTcpNoDelay(true);
        peer.setTcpNoDelay(true);
        spawn(() -> {
          try (executor) {
            peer.getInputStream().transferTo(executor.getOutputStream());
          }
        });
        var in = new DataInputStream(new BufferedInputStream(executor.getInputStream()));
        for (int count = 0; ; count++) {
          byte[] message = pass(in, peer);
          if (count >= HANDSHAKE) {
            new ExecutorMessage(message)
                .callsStarted()
                .ifPresent(calls -> answers.add(new Answer(clock.getAsDouble(), life, calls)));
          }
        }
      }
    });
  }

  /** Hands one message on, and returns it without its little-endian length. */
  private static byte[] pass(DataInputStream in, Socket peer) throws IOException {
    int prefix = in.readInt();
    byte[] whole =
        ByteBuffer.allocate(Integer.BYTES + Integer.reverseBytes(prefix)).putInt(prefix).array();
    in.readFully(whole, Integer.BYTES, whole.length - Integer.BYTES);
    peer.getOutputStream().write(whole);
    return Arrays.copyOfRange(whole, Integer.BYTES, whole.length);
  }

  private interface Pump {
    void run() throws IOException;
  }

  private static void spawn(Pump pump) {
    Thread.ofPlatform()
        .daemon()
        .name("relay")
        .start(() -> {
          try {
            pump.run();
          } catch (IOException e) {
            log.debug("a relayed connection ended", e);
          }
        });
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
