package syzdiff.kernel.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path temp;

  @Test
  void theRootFollowsTheEnvironment() {
    assertThat(Caches.root(Map.of("SYZ_DIFF_CACHE", "/a", "XDG_CACHE_HOME", "/b")))
        .hasToString("/a");
    assertThat(Caches.root(Map.of("XDG_CACHE_HOME", "/b"))).hasToString("/b/syz-diff");
    assertThat(Caches.root(Map.of("XDG_CACHE_HOME", "b", "HOME", "/c")))
        .hasToString("/c/.cache/syz-diff");
  }

  @Test
  void aRememberedDigestIsDroppedWhenTheFileChanges() throws Exception {
    FileDigests digests = new FileDigests(temp, () -> Instant.MAX);
    Path file = Files.writeString(temp.resolve("vmlinux"), "abc");
    String first = digests.sha256(file);
    assertThat(first).startsWith("ba7816bf").isEqualTo(digests.sha256(file));
    assertThat(temp.resolve("digests")).isNotEmptyDirectory();

    Path other = Files.writeString(temp.resolve("other"), "abd");
    Files.setLastModifiedTime(other, Files.getLastModifiedTime(file));
    Files.move(other, file, StandardCopyOption.REPLACE_EXISTING);
    assertThat(digests.sha256(file)).isNotEqualTo(first);
  }

  @Test
  void aLockExcludesEvenItsOwnProcessUntilItIsClosed() throws Exception {
    Path file = temp.resolve("lock");
    try (CacheLock unused = CacheLock.tryAcquire(file).orElseThrow()) {
      assertThat(CacheLock.tryAcquire(file)).isEmpty();
    }
    CacheLock.tryAcquire(file).orElseThrow().close();
  }

  @Test
  void theLeastRecentlyUsedEntryIsEvicted() throws Exception {
    Shelf shelf = new Shelf(temp.resolve("shelf"), 2);
    long time = 0;
    for (String key : List.of("a", "b", "c")) {
      Path entry = shelf.put(key, Files.createDirectory(temp.resolve("new")));
      Files.setLastModifiedTime(entry, FileTime.fromMillis(time += 1000));
    }
    assertThat(shelf.use("a")).isPresent();
    shelf.evict(temp.resolve("bin"));
    assertThat(shelf.entries())
        .map(entry -> entry.getFileName().toString())
        .containsExactly("a", "c");
  }
}
