package syzdiff.app.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultFilesTest {
  @TempDir Path workdir;

  @Test
  void aRunSurvivesItsFiles() throws IOException {
    RunSnapshot run = SampleRuns.regression(workdir);
    ResultFiles.write(workdir, run);
    assertThat(ResultFiles.read(workdir)).isEqualTo(run);
  }

  @Test
  void theResultFollowsThePublishedSchema() throws IOException {
    assertThat(ResultSchema.violations(ResultFiles.json(SampleRuns.regression(workdir).result())))
        .isEmpty();
    assertThat(ResultSchema.violations("{\"format\": 1, \"verdict\": \"fine\"}")).isNotEmpty();
  }

  @Test
  void aResultOfALaterFormatIsRefusedByName() throws IOException {
    Files.writeString(workdir.resolve("result.json"), "{\"format\": 2}");
    assertThatThrownBy(() -> ResultFiles.read(workdir)).hasMessageContaining("has format 2");
  }
}
