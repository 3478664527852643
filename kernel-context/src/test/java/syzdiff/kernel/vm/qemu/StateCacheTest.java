package syzdiff.kernel.vm.qemu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateCacheTest {
  @TempDir Path folder;

  @Test
  void aColdRunUsesOnlyTheStateThatItSavedItself() throws IOException {
    publish(new StateCache(folder.resolve("states"), "k", false));
    StateCache cold = new StateCache(folder.resolve("states"), "k", true);

    assertThat(new StateCache(folder.resolve("states"), "k", false).available()).isTrue();
    assertThat(cold.available()).isFalse();
    assertThat(publish(cold)).isTrue();
    assertThat(cold.available()).isTrue();
  }

  @Test
  void theLeastRecentlyUsedStatesMakeRoom() throws IOException {
    Path states = folder.resolve("states");
    for (String key : List.of("a", "b", "c")) {
      publish(new StateCache(states, key, false));
      Files.setLastModifiedTime(
          states.resolve(key + ".qcow2"), FileTime.fromMillis(key.charAt(0) * 1000L));
    }
    StateCache used = new StateCache(states, "a", false);
    used.copyTo(folder.resolve("copy"));

    used.trim(250);

    assertThat(states.toFile().list()).containsExactlyInAnyOrder("a.qcow2", "c.qcow2");
  }

  @Test
  void aCacheThatCannotBeWrittenIsNoError() throws IOException {
    StateCache cache = new StateCache(Files.createFile(folder.resolve("file")), "k", false);

    assertThat(publish(cache)).isFalse();
    assertThat(cache.available()).isFalse();
  }

  private boolean publish(StateCache cache) throws IOException {
    try (FileChannel state =
        FileChannel.open(Files.write(folder.resolve("state"), new byte[100]))) {
      return cache.publish(state);
    }
  }
}
