package syzdiff.describe.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import syzdiff.prog.syzlang.DescriptionSet;

class GivenDescriptionsTest {
  @Test
  void onlyTheGivenFilesWarnAndOnlyOnce(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("own.txt"), "dup$own(fd fd) (fast)\n");
    List<String> warnings = new ArrayList<>();
    GivenDescriptions given =
        new GivenDescriptions(
            new DescriptionSet(null, DescriptionSet.BUNDLED.mode(), List.of(folder)),
            warnings::add);

    assertThat(given.with(Map.of("more.txt", "dup$more(fd fd) (slow)\n")).syscall("dup$more"))
        .isPresent();
    assertThat(warnings).singleElement().asString().contains("own.txt", "fast");
    assertThat(given.alone().syscall("dup$more")).isEmpty();
    assertThat(warnings).hasSize(1);
  }
}
