package syzdiff.executor.guest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitramfsTest {
  private static final int HEADER = 110;

  @Test
  void theArchiveHasTheAgentAsInit(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("initramfs");
    Initramfs.write(file);

    Map<String, String> entries = unpack(Files.readString(file, ISO_8859_1));

    assertThat(entries.keySet()).contains("dev/console", "proc").endsWith("TRAILER!!!");
    assertThat(entries.get("init").getBytes(ISO_8859_1)).isEqualTo(Agent.binary());
  }

  @Test
  void theBinaryCarriesTheVersionThatJavaExpects() {
    assertThat(Agent.version()).matches("[0-9a-f]{12}");
    assertThat(new String(Agent.binary(), ISO_8859_1).contains(Agent.version())).isTrue();
  }

  private static Map<String, String> unpack(String archive) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (int at = 0; at < archive.length(); ) {
      assertThat(archive.substring(at, at + 6)).isEqualTo("070701");
      int size = Integer.parseInt(archive, at + 54, at + 62, 16);
      int nameEnd = at + HEADER + Integer.parseInt(archive, at + 94, at + 102, 16);
      int data = (nameEnd + 3) & ~3;
      entries.put(
          archive.substring(at + HEADER, nameEnd - 1), archive.substring(data, data + size));
      at = (data + size + 3) & ~3;
    }
    return entries;
  }
}
