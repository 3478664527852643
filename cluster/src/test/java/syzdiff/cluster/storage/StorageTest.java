package syzdiff.cluster.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import syzdiff.app.store.AtomicFiles;
import syzdiff.cluster.worker.FakeSyzDiff;
import syzdiff.kernel.vm.Executables;
import syzdiff.kernel.vm.Tether;
import syzdiff.prog.error.UserException;

class StorageTest {
  private static final Map<String, String> KEYS =
      Map.of("AWS_ACCESS_KEY_ID", "test", "AWS_SECRET_ACCESS_KEY", "secret");

  @TempDir Path root;
  @TempDir Path local;

  @Test
  void aFolderKeepsTheContract() throws IOException {
    checkContract(Storage.open(root.toString(), Map.of()));
  }

  @Test
  void aBucketKeepsTheContract() throws Exception {
    assumeTrue(Executables.find("rclone").isPresent(), "needs rclone, as an S3 server");
    Files.createDirectory(root.resolve("bucket"));
    String address;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    File log = root.resolve("log").toFile();
    Process server =
        Tether.start(
            new ProcessBuilder(
                    "rclone",
                    "serve",
                    "s3",
                    "--config=",
                    "--addr=" + address,
                    "--auth-key=test,secret",
                    root.toString())
                .redirectError(log));
    try {
      FakeSyzDiff.await("rclone listens", () -> Files.readString(log.toPath()).contains(address));
      String url = "http://" + address + "/bucket/some/prefix";
      checkContract(Storage.open(url, KEYS));
      assertThatThrownBy(() ->
              Storage.open(
                  url, Map.of("AWS_ACCESS_KEY_ID", "test", "AWS_SECRET_ACCESS_KEY", "wrong")))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("cannot open " + url);
    } finally {
      Tether.kill(server);
    }
  }

  private void checkContract(Storage storage) throws IOException {
    Path given = local.resolve("given");
    AtomicFiles.write(given.resolve("b/deep"), "new");
    AtomicFiles.write(given.resolve("a"), "");
    AtomicFiles.write(given.resolve(".hidden"), "half written");
    Files.createSymbolicLink(given.resolve("link"), given.resolve("a"));
    storage.put("job/b/deep", "old".getBytes(UTF_8));
    storage.put("job2/other", "other".getBytes(UTF_8));
    storage.upload(given, "job");

    assertThat(storage.list("job")).containsExactly("a", "b/deep");
    assertThat(storage.list("job", 1)).containsExactly("a");
    assertThat(storage.list("none")).isEmpty();
    assertThat(storage.get("job/none")).isEmpty();
    storage.download("job", local.resolve("back"));
    assertThat(local.resolve("back/b/deep")).hasContent("new");
    assertThatThrownBy(() -> storage.get("job/../../secret"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "s3://bucket/prefix, with its server",
    "http://127.0.0.1:1, with its server",
    "http://127.0.0.1:1/bucket, needs AWS_ACCESS_KEY_ID",
    "no-such-mount, is no folder"
  })
  void saysWhatIsWrongWithAPlace(String place, String message) {
    assertThatThrownBy(() -> Storage.open(place, Map.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message);
  }
}
