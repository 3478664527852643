package syzdiff.app.result;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.EnumNaming;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import syzdiff.app.store.AtomicFiles;
import syzdiff.kernel.context.Incident;
import syzdiff.patchfocus.focus.PatchCoverage;
import syzdiff.prog.api.Internal;
import syzdiff.prog.error.UserException;
import syzdiff.repro.behaviour.OpenMismatch;

/** Reads and writes a run's result.json and details.json. */
public final class ResultFiles {
  public static final String RESULT = "result.json";
  private static final String DETAILS = "details.json";

  /** Fields that a later release adds are ignored, so that its results still open. */
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .addMixIn(PatchCoverage.State.class, KebabCase.class)
          .addMixIn(Incident.Kind.class, KebabCase.class)
          .addMixIn(OpenMismatch.Cause.class, KebabCase.class)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  @EnumNaming(EnumNamingStrategies.KebabCaseStrategy.class)
  private interface KebabCase {}

  private ResultFiles() {}

  /** Any of this package's values, in the spelling of result.json. */
  public static String json(Object value) {
    try {
      return JSON.writerWithDefaultPrettyPrinter().writeValueAsString(value) + "\n";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static void write(Path workdir, RunSnapshot snapshot) throws IOException {
    AtomicFiles.write(workdir.resolve(RESULT), json(snapshot.result()));
    AtomicFiles.write(workdir.resolve(DETAILS), json(snapshot.details()));
  }

  /** The content of a result.json that this release wrote. */
  @Internal
  public static RunResult parse(byte[] json) throws IOException {
    return JSON.readValue(json, RunResult.class);
  }

  public static RunSnapshot read(Path workdir) {
    Path file = workdir.resolve(RESULT);
    if (!Files.isRegularFile(file)) {
      throw new UserException(workdir + " has no " + RESULT + "; name the workdir of a run");
    }
    try {
      JsonNode tree = JSON.readTree(file.toFile());
      if (tree.path("format").asInt() != RunResult.FORMAT) {
        throw new UserException(
            "%s has format %s, and this syz-diff reads format %d"
                .formatted(file, tree.path("format").asText("none"), RunResult.FORMAT));
      }
      Path details = workdir.resolve(DETAILS);
      return new RunSnapshot(
          JSON.treeToValue(tree, RunResult.class),
          Files.exists(details)
              ? JSON.readValue(details.toFile(), RunDetails.class)
              : RunDetails.NONE);
    } catch (IOException e) {
      throw new UserException("cannot read the result in " + workdir + ": " + e.getMessage(), e);
    }
  }
}
