package syzdiff.executor.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import syzdiff.prog.api.Internal;

/** The guest agent, as the build left it among this module's resources. */
public final class Agent {
  /** The name of the virtio-serial port on which the agent listens when it is init. */
  public static final String PORT_NAME = "syzdiff.agent";

  private Agent() {}

  /** A static linux/amd64 executable. */
  public static byte[] binary() {
    return required("agent");
  }

  /** The program that records a test's system calls, likewise. */
  @Internal
  public static byte[] recorder() {
    return required("recorder");
  }

  /** The first process of a guest that runs the kernel's own tests, likewise. */
  @Internal
  public static byte[] tester() {
    return required("tester");
  }

  /** A digest of the agent's sources. */
  public static String version() {
    return new String(required("version"), UTF_8).strip();
  }

  /** One of the agent's C files, by its path below {@code src/main/c}. */
  public static Optional<String> source(String path) {
    return resource("c/" + path).map(bytes -> new String(bytes, UTF_8));
  }

  private static byte[] required(String name) {
    return resource(name)
        .orElseThrow(() -> new IllegalStateException("the build left out the resource " + name));
  }

  private static Optional<byte[]> resource(String name) {
    try (InputStream in = Agent.class.getResourceAsStream(name)) {
      return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
