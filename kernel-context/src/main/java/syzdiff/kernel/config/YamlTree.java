package syzdiff.kernel.config;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.regex.Pattern;

/**
 * Reads YAML as it is written. Jackson's own tree would hold an alias as its name, {@code 01024} as
 * octal and {@code 6.10} as 6.1, and would drop a second document.
 */
final class YamlTree {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Pattern LOSES_ZEROS = Pattern.compile("[-+]?(0[\\d_]+|\\d*\\.\\d*0)");

  private YamlTree() {}

  static JsonNode read(String text) throws JsonProcessingException {
    YAMLMapper mapper =
        YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();
    try (YAMLParser parser = (YAMLParser) mapper.createParser(text)) {
      JsonNode tree = parser.nextToken() == null ? NODES.missingNode() : value(parser);
      while (parser.nextToken() != null) {
        if (parser.currentToken().isStructStart() || !parser.getText().isEmpty()) {
          throw new JsonParseException(parser, "a second document starts here; a config is one");
        }
      }
      return tree;
    } catch (JsonProcessingException e) {
      throw e;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static JsonNode value(YAMLParser parser) throws IOException {
    if (parser.isCurrentAlias()) {
      throw new JsonParseException(
          parser,
          "the alias *%s is not supported; write out its value, or quote a pattern that starts with *"
              .formatted(parser.getText()),
          parser.currentTokenLocation());
    }
    if (parser.hasToken(JsonToken.START_OBJECT)) {
      ObjectNode object = NODES.objectNode();
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        parser.nextToken();
        object.set(key, value(parser));
      }
      return object;
    }
    if (parser.hasToken(JsonToken.START_ARRAY)) {
      ArrayNode array = NODES.arrayNode();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(value(parser));
      }
      return array;
    }
    // Text serves as a name, and as a decimal number too.
    if (parser.currentToken().isNumeric() && LOSES_ZEROS.matcher(parser.getText()).matches()) {
      return NODES.textNode(parser.getText());
    }
    return parser.readValueAsTree();
  }
}
