package syzdiff.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.kernel.cache.Shelf;

class ClassArchiveTest {
  @TempDir Path folder;

  @Test
  void theListedClassesBecomeTheNewestArchive() throws Exception {
    Files.createDirectory(folder.resolve("older"));
    ClassArchive archive = archive();
    Files.writeString(archive.scratch().resolve("list"), "com/google/common/base/Joiner\n");

    archive.save(guava());

    assertThat(folder.resolve("key/archive")).isNotEmptyFile();
    assertThat(folder.toFile().list()).containsExactly("key");
  }

  @Test
  void aFailedDumpLeavesNothing() throws Exception {
    ClassArchive withoutList = archive();

    withoutList.save(guava());
    withoutList.deleteScratch();

    assertThat(folder).isEmptyDirectory();
  }

  private ClassArchive archive() throws Exception {
    return new ClassArchive(
        new Shelf(folder, 1), "key", Files.createDirectory(folder.resolve("run-1")));
  }

  private static String guava() throws Exception {
    return Path.of(Joiner.class.getProtectionDomain().getCodeSource().getLocation().toURI())
        .toString();
  }
}
