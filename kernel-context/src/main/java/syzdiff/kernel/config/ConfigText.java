package syzdiff.kernel.config;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Collectors;
import syzdiff.prog.encoding.SavedText;
import syzdiff.prog.error.UserException;

/** Turns a config file into a tree. JSON starts with a brace; anything else is read as YAML. */
final class ConfigText {
  /** Twenty times a config that lists every call by name. Jackson bounds nesting at 1000. */
  static final int MAX_BYTES = 3_000_000;

  /** SnakeYAML reads a word or a comment in quadratic time. */
  static final int MAX_YAML_LINE = 65_536;

  private ConfigText() {}

  static JsonNode read(Path file) {
    return parse(file, bytes(file));
  }

  static JsonNode parse(Path file, byte[] bytes) {
    String text = SavedText.decode(bytes);
    if (!isJson(text) && text.lines().anyMatch(line -> line.length() > MAX_YAML_LINE)) {
      throw new UserException(
          file + ": a line of YAML has at most " + MAX_YAML_LINE + " characters; break it up.");
    }
    try {
      JsonNode tree = isJson(text) ? json().readTree(text) : YamlTree.read(text);
      if (!tree.isObject()) {
        throw new UserException(
            file + ": not a config. The smallest one is {\"kernel_obj\": \"/path/to/build\"}.");
      }
      return tree;
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      String place = at == null ? "" : ":" + at.getLineNr() + ":" + at.getColumnNr();
      throw new UserException(
          "%s%s: malformed %s: %s".formatted(file, place, isJson(text) ? "JSON" : "YAML", gist(e)));
    }
  }

  private static byte[] bytes(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new UserException(file + ": larger than 3 MB, so it is not a config.");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new UserException(file + ": no such config file.");
    } catch (IOException e) {
      throw new UserException(file + ": cannot read the config: " + e.getMessage());
    }
  }

  private static boolean isJson(String text) {
    return text.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .findFirst()
        .map(line -> line.startsWith("{") || line.startsWith("//") || line.startsWith("/*"))
        .orElse(true);
  }

  private static ObjectMapper json() {
    return JsonMapper.builder()
        .enable(
            JsonReadFeature.ALLOW_JAVA_COMMENTS,
            JsonReadFeature.ALLOW_YAML_COMMENTS,
            JsonReadFeature.ALLOW_TRAILING_COMMA,
            JsonReadFeature.ALLOW_SINGLE_QUOTES,
            JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
        .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .build();
  }

  /** The parser's words without its quotation of the source and its advice to programmers. */
  private static String gist(JsonProcessingException e) {
    return e.getOriginalMessage()
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith(" "))
        .collect(Collectors.joining(": "))
        .replaceAll("( ?\\((start marker|for \\w+ starting) at |: enable `).*", "");
  }
}
