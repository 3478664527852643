package syzdiff.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalDouble;
import syzdiff.app.result.ResultFiles;
import syzdiff.app.store.AtomicFiles;
import syzdiff.prog.error.UserException;

/** The figures of the finished measures, each in its measure's folder. */
record Results(Path folder) {
  boolean has(String measure) {
    return Files.exists(file(measure));
  }

  void store(String measure, Map<String, Double> figures) throws IOException {
    AtomicFiles.write(file(measure), ResultFiles.json(figures));
  }

  OptionalDouble figure(String measure, String name) {
    if (!has(measure)) {
      return OptionalDouble.empty();
    }
    try {
      JsonNode value = new ObjectMapper().readTree(file(measure).toFile()).path(name);
      return value.isNumber() ? OptionalDouble.of(value.asDouble()) : OptionalDouble.empty();
    } catch (IOException e) {
      throw new UserException("cannot read " + file(measure) + "; delete it to measure again", e);
    }
  }

  private Path file(String measure) {
    return folder.resolve(measure).resolve("figures.json");
  }
}
