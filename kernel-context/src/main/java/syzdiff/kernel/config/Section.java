package syzdiff.kernel.config;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One object of a config, read key by key. A wrong value is noted and replaced by the default, so
 * that reading goes on and the user hears of every mistake at once.
 */
final class Section {
  /** More than this means that the file is something else, and nobody reads on. */
  static final int MAX_PROBLEMS = 100;

  private static final int MAX_PROBLEM_LENGTH = 1000;

  /** Of all the expressions of a config together. */
  private static final int MAX_EXPRESSION_SIZES = 1_000_000;

  // RE2/J never finishes folding the case of some letters, such as U+1C80.
  private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[msU]*i");
  private static final Pattern BEYOND_ASCII = Pattern.compile("[^\\x00-\\x7f]|\\\\x\\{");

  /** PATH_MAX. */
  private static final int MAX_PATH = 4096;

  private final Map<String, JsonNode> values = new LinkedHashMap<>();
  private final Set<String> known = new TreeSet<>();
  private final String prefix;
  private final Path directory;
  private final List<String> problems;
  private final List<String> ignored;
  private final AtomicLong expressionSizes;

  /** The outermost object of a config that lies in the given directory. */
  Section(JsonNode node, Path directory) {
    this(node, "", directory, new ArrayList<>(), new ArrayList<>(), new AtomicLong());
  }

  private Section(
      JsonNode node,
      String prefix,
      Path directory,
      List<String> problems,
      List<String> ignored,
      AtomicLong expressionSizes) {
    this.prefix = prefix;
    this.directory = directory;
    this.problems = problems;
    this.ignored = ignored;
    this.expressionSizes = expressionSizes;
    for (Map.Entry<String, JsonNode> entry : node.properties()) {
      if (values.put(entry.getKey().toLowerCase(Locale.ROOT), entry.getValue()) != null) {
        problem(entry.getKey(), "is given twice; keys ignore case");
      }
    }
  }

  /** The mistakes found so far in the whole config. */
  List<String> problems() {
    return problems;
  }

  /** The keys found so far in the whole config that have no effect. */
  List<String> ignored() {
    return ignored;
  }

  void problem(String key, String complaint) {
    if (problems.size() < MAX_PROBLEMS) {
      problems.add(Ascii.truncate(prefix + key + ": " + complaint, MAX_PROBLEM_LENGTH, "..."));
    }
  }

  /** Whether the key has a value. Null and the empty string count as none. */
  boolean has(String key) {
    return !get(key).isMissingNode();
  }

  String text(String key, String fallback) {
    JsonNode node = get(key);
    return node.isValueNode() ? node.asText() : wrong(key, "a string", fallback);
  }

  String choice(String key, String fallback, String... choices) {
    String value = text(key, fallback);
    if (List.of(choices).contains(value)) {
      return value;
    }
    problem(key, "\"%s\" is not supported; use %s".formatted(value, String.join(" or ", choices)));
    return fallback;
  }

  boolean flag(String key, boolean fallback) {
    return switch (get(key).asText().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> wrong(key, "true or false", fallback);
    };
  }

  int integer(String key, int fallback, int min, int max) {
    double value = get(key).isBoolean() ? Double.NaN : get(key).asDouble(Double.NaN);
    return value >= min && value <= max && value == Math.rint(value)
        ? (int) value
        : wrong(key, "a whole number from " + min + " to " + max, fallback);
  }

  double positive(String key, double fallback) {
    double value = get(key).isBoolean() ? 0 : get(key).asDouble(0);
    return value > 0 && Double.isFinite(value) ? value : wrong(key, "a number above 0", fallback);
  }

  List<String> texts(String key) {
    JsonNode node = get(key);
    if (node.isTextual()) {
      return List.of(node.asText());
    }
    return node.isArray() && node.valueStream().allMatch(JsonNode::isTextual)
        ? node.valueStream().map(JsonNode::asText).toList()
        : wrong(key, "a list of strings", List.of());
  }

  List<String> regexes(String key) {
    List<String> valid = new ArrayList<>();
    for (String regex : texts(key)) {
      long size = ExpressionSize.of(regex);
      if (size > ExpressionSize.MAX) {
        problem(
            key,
            "\"%s\" has over %d characters with its repeats written out, or over %d levels of groups; split it"
                .formatted(
                    Ascii.truncate(regex, 60, "..."),
                    ExpressionSize.MAX,
                    ExpressionSize.MAX_NESTING));
        continue;
      }
      if (IGNORES_CASE.matcher(regex).find() && BEYOND_ASCII.matcher(regex).find()) {
        problem(key, "\"%s\" ignores case, so it may hold only ASCII characters".formatted(regex));
        continue;
      }
      if (expressionSizes.addAndGet(size) > MAX_EXPRESSION_SIZES) {
        problem(key, "the expressions have over " + MAX_EXPRESSION_SIZES + " characters in all");
        break;
      }
      try {
        valid.add(Pattern.compile(regex).pattern());
      } catch (PatternSyntaxException e) {
        problem(key, "\"%s\" is not an RE2 expression: %s".formatted(regex, e.getDescription()));
      }
    }
    return List.copyOf(valid);
  }

  /** A path that need not exist yet. */
  Optional<Path> path(String key) {
    String text = text(key, "");
    return text.isEmpty() ? Optional.empty() : resolve(key, text);
  }

  Optional<Path> existingPath(String key) {
    return path(key).map(path -> mustExist(key, path));
  }

  List<Path> existingPaths(String key) {
    return texts(key).stream()
        .flatMap(text -> resolve(key, text).stream())
        .map(path -> mustExist(key, path))
        .toList();
  }

  /** Reads {@code host:port}, where a missing host means loopback. */
  Optional<HostAndPort> address(String key) {
    String text = text(key, "");
    try {
      HostAndPort given = HostAndPort.fromString(text.matches("\\d+") ? ":" + text : text);
      if (given.hasPort()) {
        String host = given.getHost().isEmpty() ? "127.0.0.1" : given.getHost();
        return Optional.of(HostAndPort.fromParts(host, given.getPort()));
      }
    } catch (IllegalArgumentException e) {
      // The complaint below says what is expected.
    }
    return wrong(key, "an address such as \"127.0.0.1:56741\"", Optional.empty());
  }

  Section section(String key) {
    JsonNode node = get(key);
    return child(key, node.isObject() ? node : wrong(key, "an object", MissingNode.getInstance()));
  }

  List<Section> sections(String key) {
    JsonNode node = get(key);
    if (!node.isArray() || !node.valueStream().allMatch(JsonNode::isObject)) {
      return wrong(key, "a list of objects", List.of());
    }
    return IntStream.range(0, node.size())
        .mapToObj(i -> child(key + "[" + i + "]", node.path(i)))
        .toList();
  }

  /** Accepts keys that syzkaller knows and that have no effect here. */
  void ignore(String... keys) {
    Stream.of(keys).filter(this::has).forEach(key -> ignored.add(prefix + key));
  }

  /** Complains of each key that nobody has asked for. */
  void rejectOtherKeys() {
    values.keySet().stream()
        .filter(key -> !known.contains(key))
        .limit(MAX_PROBLEMS - problems.size())
        .forEach(key -> problem(key, "unknown key" + Spelling.suggestion(key, known)));
  }

  private Section child(String key, JsonNode node) {
    return new Section(node, prefix + key + ".", directory, problems, ignored, expressionSizes);
  }

  private JsonNode get(String key) {
    known.add(key);
    JsonNode node = values.get(key);
    boolean absent = node == null || node.isNull() || (node.isTextual() && node.asText().isEmpty());
    return absent ? MissingNode.getInstance() : requireNonNull(node);
  }

  private <T> T wrong(String key, String expected, T fallback) {
    if (has(key)) {
      String found = Ascii.truncate(get(key).toString(), 60, "...");
      problem(key, "expected " + expected + ", found " + found);
    }
    return fallback;
  }

  private Path mustExist(String key, Path path) {
    if (!Files.exists(path)) {
      problem(key, path + " does not exist");
    }
    return path;
  }

  /** The working directory comes first, as in syzkaller; then the config's own directory. */
  private Optional<Path> resolve(String key, String text) {
    if (text.length() > MAX_PATH) {
      problem(key, "a path has at most " + MAX_PATH + " characters");
      return Optional.empty();
    }
    try {
      boolean home = text.equals("~") || text.startsWith("~/");
      Path path = Path.of(home ? System.getProperty("user.home") + text.substring(1) : text);
      Path beside = directory.resolve(path);
      Path chosen = !Files.exists(path) && Files.exists(beside) ? beside : path;
      return Optional.of(chosen.toAbsolutePath().normalize());
    } catch (InvalidPathException e) {
      problem(key, "not a path: " + e.getReason());
      return Optional.empty();
    }
  }
}
