package syzdiff.cluster.cli;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;
import syzdiff.prog.error.UserException;

class ServerTest {
  @Test
  void aMissingServerIsNamedWithTheWayToStartOne() throws IOException {
    String address;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    assertThatThrownBy(new Server(address, "default", new TlsOptions(), "")::connect)
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "no Temporal server answers at " + address, "syz-diff-cluster dev");
  }
}
