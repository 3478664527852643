package syzdiff.describe.shapes;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.describe.shapes.TypeShape.Part;
import syzdiff.prog.api.Internal;
import syzdiff.prog.types.Resource;

/** The text of one family's descriptions. All its names carry the family's, so none can clash. */
@Internal
public final class SyzlangFile {
  /** Resources that the bundled descriptions and syzkaller's both have. */
  private static final Set<String> COMMON_RESOURCES =
      Set.of(
          """
          fd_epoll fd_event fd_fanotify fd_inotify fd_io_uring fd_loop fd_memfd fd_mq fd_perf
          fd_random fd_timer fd_tty fd_tun sock_in sock_in6 sock_netlink sock_packet sock_tcp
          sock_udp sock_unix\
          """
              .split("\\s"));

  private static final long AT_FDCWD = -100;
  private static final Pattern QUOTABLE = Pattern.compile("[ !#-\\[\\]-~]+");

  private final String family;

  private final List<String> calls = new ArrayList<>();
  private final Set<String> resources = new LinkedHashSet<>();
  private final Map<String, String> definitions = new LinkedHashMap<>();
  private final Map<String, String> signatures = new HashMap<>();

  public SyzlangFile(String family) {
    this.family = family;
  }

  /** Starts a section, for a person who reads the file. */
  public void heading(String text) {
    calls.add("\n# " + text);
  }

  /** Declares a resource, and gives its full name. {@code definition} is as in {@code [fd]}. */
  public String resource(String name, String definition) {
    String full = qualified(name);
    resources.add("resource " + full + definition);
    return full;
  }

  /** The nearest kind of a given resource that other descriptions have too. */
  public Optional<String> common(@Nullable Resource resource) {
    return Stream.ofNullable(resource)
        .flatMap(kind -> kind.lineage().stream())
        .map(Resource::name)
        .filter(COMMON_RESOURCES::contains)
        .findFirst();
  }

  /** Declares a call, unless the file has an equal one. */
  public InferredCall call(String syscall, String variant, String result, Part... arguments) {
    return declare(syscall, variant, result, "", arguments);
  }

  /**
   * Declares an openat. Base cannot open a file that the patch adds, and that is no change of
   * behaviour, so the results from there on are not to be compared.
   */
  public InferredCall open(
      String variant, String result, TypeShape path, TypeShape flags, boolean isNew) {
    return declare(
        "openat",
        variant,
        result,
        isNew ? " (breaks_returns)" : "",
        new Part("directory", TypeShape.constant(AT_FDCWD)),
        new Part("path", new TypeShape.Reference("in", path)),
        new Part("flags", flags),
        new Part("mode", TypeShape.constant(0)));
  }

  private InferredCall declare(
      String syscall, String variant, String result, String attributes, Part... arguments) {
    String signature =
        Stream.of(arguments)
                .map(argument -> argument.name() + " " + syntax(argument.shape(), false))
                .collect(Collectors.joining(", ", "(", ") "))
            + result
            + attributes;
    String wanted = syscall + "$" + family + "_" + identifier(variant);
    String name = wanted;
    for (int i = 2; !signatures.getOrDefault(name, signature).equals(signature); i++) {
      name = wanted + "_" + i;
    }
    if (signatures.put(name, signature) == null) {
      calls.add(name + signature.stripTrailing());
    }
    return new InferredCall(name, List.of(arguments), result);
  }

  /** Empty if there are no calls. */
  public String text() {
    if (signatures.isEmpty()) {
      return "";
    }
    List<String> lines = new ArrayList<>(List.of("# Inferred from the patched kernel.", ""));
    lines.addAll(resources);
    lines.addAll(calls);
    definitions.forEach((name, body) -> lines.add("\n" + name + body));
    return String.join("\n", lines) + "\n";
  }

  /** A name for a part of a struct or a call, which may not be any word. */
  static String partName(String name) {
    return List.of("parent", "syscall", "include", "incdir", "define", "resource").contains(name)
        ? name + "_"
        : name;
  }

  /** Only a part of a struct can be a union of the known values and any other. */
  static boolean isUnion(TypeShape.Scalar scalar, boolean inMemory) {
    return inMemory && scalar.listing() == TypeShape.Listing.OPEN && !scalar.values().isEmpty();
  }

  static String number(long value, long size) {
    long bits = size >= Long.BYTES ? value : value & ~(-1L << (8 * size));
    return "0x" + Long.toHexString(bits);
  }

  private String syntax(TypeShape shape, boolean inMemory) {
    return switch (shape) {
      case TypeShape.Scalar scalar -> scalar(scalar, inMemory);
      case TypeShape.Constant(long size, long value) ->
          "const[" + number(value, size) + (inMemory ? ", int" + 8 * size : "") + "]";
      case TypeShape.Blob(long min, long max, long usual) ->
          "array[int8" + (max == 0 ? "" : ", " + (min == max ? min : min + ":" + max)) + "]";
      case TypeShape.Padding(long size) -> "array[const[0, int8], " + size + "]";
      case TypeShape.Strings strings -> strings(strings);
      case TypeShape.Glob(List<String> patterns) -> "glob[\"" + String.join(":", patterns) + "\"]";
      case TypeShape.Reference(String direction, TypeShape target) ->
          "ptr[" + direction + ", " + syntax(target, true) + "]";
      case TypeShape.Length(String sibling, boolean bytes, long size) ->
          (bytes ? "bytesize[" : "len[") + sibling + (inMemory ? ", int" + 8 * size : "") + "]";
      case TypeShape.Handle handle -> handle.resource();
      case TypeShape.Repetition(TypeShape element, long count) ->
          "array[" + syntax(element, true) + ", " + (count == 0 ? "0:4" : count) + "]";
      case TypeShape.Structure(String name, List<Part> parts) ->
          define(name, " {\n" + parts(parts) + "} [packed]");
      case TypeShape.Alternatives(String name, List<Part> options, long size) ->
          define(
              name,
              " [\n" + parts(options) + (size == 0 ? "] [varlen]" : "] [size[" + size + "]]"));
      case TypeShape.Verbatim verbatim -> verbatim.type();
    };
  }

  private String scalar(TypeShape.Scalar scalar, boolean inMemory) {
    String integer = "int" + 8 * scalar.size() + (scalar.bigEndian() ? "be" : "");
    if (scalar.values().isEmpty() || (!inMemory && scalar.listing() == TypeShape.Listing.OPEN)) {
      return integer;
    }
    String values =
        scalar.values().stream()
            .map(value -> number(value, scalar.size()))
            .distinct()
            .collect(Collectors.joining(", "));
    String flags =
        "flags["
            + define(scalar.name() + "_values", " = " + values)
            + (inMemory ? ", " + integer : "")
            + "]";
    return isUnion(scalar, inMemory)
        ? define(scalar.name(), " [\n\tknown\t" + flags + "\n\tany\t" + integer + "\n]")
        : flags;
  }

  private String strings(TypeShape.Strings strings) {
    List<String> literals =
        strings.values().stream()
            .map(text ->
                QUOTABLE.matcher(text).matches()
                    ? '"' + text + '"'
                    : '`'
                        + HexFormat.of().formatHex(text.getBytes(StandardCharsets.ISO_8859_1))
                        + '`')
            .toList();
    String content =
        literals.size() == 1
            ? literals.getFirst()
            : define(strings.name(), " = " + String.join(", ", literals));
    return (strings.terminated() ? "string[" : "stringnoz[")
        + content
        + (strings.size() == 0 ? "]" : ", " + strings.size() + "]");
  }

  private String parts(List<Part> parts) {
    StringBuilder text = new StringBuilder();
    for (Part part : parts) {
      text.append("\t").append(part.name()).append("\t").append(syntax(part.shape(), true));
      if (part.shape() instanceof TypeShape.Handle handle) {
        text.append(handle.made() ? "\t(out)" : "\t(in)");
      }
      text.append("\n");
    }
    return text.toString();
  }

  /** Commands use one struct in different ways, and then each way gets a number. */
  private String define(String wanted, String body) {
    String name = qualified(wanted);
    for (int i = 2; !definitions.getOrDefault(name, body).equals(body); i++) {
      name = qualified(wanted + "_" + i);
    }
    definitions.put(name, body);
    return name;
  }

  private String qualified(String name) {
    return identifier(name).replaceFirst("^(?=\\d)", "_") + "$" + family;
  }

  private static String identifier(String name) {
    return name.replaceAll("\\W+", "_");
  }
}
