package syzdiff.describe.netlink.code;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/** Finds the functions, macros and initialisers that a unit sees. Not thread-safe. */
@Internal
public final class KernelCode {
  /** Nearly every unit gets these, through more levels of headers than are followed. */
  private static final List<String> COMMON_HEADERS =
      Stream.of(
              "uapi/linux/netlink uapi/linux/rtnetlink uapi/linux/if uapi/linux/if_ether",
              "linux/socket linux/limits vdso/limits vdso/time64")
          .flatMap(names -> Stream.of(names.split(" ")))
          .map(name -> "include/" + name + ".h")
          .toList();

  /** Headers of the networking code. Those of the rest of the kernel are large and say little. */
  private static final Pattern NETWORK_HEADER =
      Pattern.compile("\"|<(uapi/|net/|linux/(net[^d]|if|in[.6]|ip|pkt_|tc_|xfrm|ethtool|rtnet))");

  private static final int INCLUDE_DEPTH = 2;
  private static final Pattern DESIGNATOR = Pattern.compile("\\[\\s*([^\\]\\[]+?)\\s*]\\s*=");

  private final PatchedKernel kernel;
  private final Map<String, FileIndex> files = new HashMap<>();
  private final Map<String, List<FileIndex>> visible = new HashMap<>();
  private final Map<String, Optional<CFunction>> known = new HashMap<>();

  public KernelCode(PatchedKernel kernel) {
    this.kernel = kernel;
  }

  public String text(String path) {
    return file(path).text();
  }

  public boolean defines(String path, String function) {
    return file(path).hasFunction(function);
  }

  public Optional<CFunction> function(Symbol symbol) {
    return kernel.unitOf(symbol).flatMap(unit -> function(unit, symbol.sourceName()));
  }

  /** A function of the unit or of its headers, if it was compiled. */
  public Optional<CFunction> function(UnitTypes unit, String name) {
    return known.computeIfAbsent(
        unit.unit().path() + " " + name,
        key ->
            unit.function(name)
                .flatMap(definition -> {
                  Map<String, CType> types = new HashMap<>(definition.locals());
                  types.putAll(definition.parameters());
                  return visible(unit).stream()
                      .flatMap(file -> file.function(name).stream())
                      .findFirst()
                      .map(f -> new CFunction(name, unit, f.parameters(), types, f.body()));
                }));
  }

  /** A function that a unit of the networking code exports, if its path matches. */
  public Optional<CFunction> exported(String name, String pathPattern) {
    return kernel
        .binary()
        .symbols()
        .named(name)
        .filter(symbol -> symbol.function() && symbol.file().isEmpty())
        .filter(symbol ->
            kernel
                .binary()
                .debugInfo()
                .unitAt(symbol.address())
                .filter(unit -> ("/" + unit.path()).contains("/net/"))
                .filter(unit -> unit.path().matches(pathPattern))
                .isPresent())
        .flatMap(this::function);
  }

  public Optional<CFunction> macro(UnitTypes unit, String name) {
    return known.computeIfAbsent(
        unit.unit().path() + " #" + name,
        key ->
            visible(unit).stream()
                .flatMap(file -> file.macro(name).stream())
                .findFirst()
                .map(macro ->
                    new CFunction(name, unit, macro.parameters(), Map.of(), macro.body())));
  }

  /** The text between the braces of a variable's initialiser, or empty. */
  public String initialiser(UnitTypes unit, String variable) {
    String text = text(unit.unit().path());
    Matcher rest = Pattern.compile("(\\s*\\[[^\\]]*])*[\\w\\s]*=\\s*\\{").matcher(text);
    for (int at = text.indexOf(variable); at > 0; at = text.indexOf(variable, at + 1)) {
      if (!BodyTokens.isWordCharacter(text.charAt(at - 1))
          && rest.region(at + variable.length(), text.length()).lookingAt()
          && !BodyTokens.isWordCharacter(rest.group().charAt(0))) {
        return text.substring(rest.end(), Math.max(rest.end(), text.indexOf("};", rest.end())));
      }
    }
    return "";
  }

  /** An element of an array's initialiser: what stands in its brackets, and what follows them. */
  public record Designated(CExpr index, String text) {}

  public List<Designated> elements(UnitTypes unit, String array) {
    String text = initialiser(unit, array);
    List<Designated> elements = new ArrayList<>();
    Matcher designator = DESIGNATOR.matcher(text);
    for (boolean more = designator.find(); more; ) {
      CExpr index = expression(designator.group(1));
      int start = designator.end();
      more = designator.find();
      elements.add(
          new Designated(index, text.substring(start, more ? designator.start() : text.length())));
    }
    return elements;
  }

  public static CExpr expression(String text) {
    return new BodyParser(text).expression();
  }

  private List<FileIndex> visible(UnitTypes unit) {
    return visible.computeIfAbsent(
        unit.unit().path(),
        path -> {
          Set<String> paths = new LinkedHashSet<>(List.of(path));
          for (int level = 0; level < INCLUDE_DEPTH; level++) {
            List.copyOf(paths).forEach(each -> addIncluded(each, each.equals(path), paths));
          }
          paths.addAll(COMMON_HEADERS);
          return paths.stream().map(this::file).toList();
        });
  }

  private void addIncluded(String from, boolean direct, Set<String> paths) {
    for (String include : file(from).includes()) {
      String name = include.substring(1);
      if (include.startsWith("\"")) {
        paths.add(Path.of(from).resolveSibling(name).normalize().toString());
      } else if (NETWORK_HEADER.matcher(include).lookingAt()) {
        paths.addAll(List.of("include/" + name, "include/uapi/" + name));
      } else if (direct) {
        paths.add("include/uapi/" + name);
      }
    }
  }

  private FileIndex file(String path) {
    return files.computeIfAbsent(path, key -> new FileIndex(kernel.source().text(path)));
  }
}
