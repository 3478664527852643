package syzdiff.kernel.vm.qemu;

import com.google.common.base.Stopwatch;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A Unix socket that waits for QEMU to connect to it, once. */
final class Listener implements Closeable {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  private final ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);

  Listener(Path path) throws IOException {
    server.bind(UnixDomainSocketAddress.of(path)).configureBlocking(false);
  }

  SocketChannel accept(Process qemu) throws IOException, InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (waited.elapsed().compareTo(LIMIT) < 0) {
      SocketChannel socket = server.accept();
      if (socket != null) {
        return socket;
      } else if (qemu.waitFor(5, TimeUnit.MILLISECONDS)) {
        throw new EOFException("QEMU has exited");
      }
    }
    throw new IOException("QEMU did not connect to its socket");
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
