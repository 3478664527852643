package syzdiff.describe.c;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.Unit;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;

/** The kernel's compilation units as source, each read on first use. Not thread-safe. */
@Internal
public final class CUnits {
  private static final List<String> INCLUDE_PATH =
      List.of("arch/x86/include/", "include/", "arch/x86/include/uapi/", "include/uapi/");

  private final SourceTree source;
  private final Kconfig config;
  private final KernelBinary binary;
  private final DebugTypes types;
  private final Map<String, CUnit> units = new HashMap<>();
  private final Map<String, FileIndex> indexes = new HashMap<>();
  private final Map<String, Directives> directives = new HashMap<>();
  private final Map<String, List<String>> includes = new HashMap<>();
  private final Map<String, Boolean> existing = new HashMap<>();

  public CUnits(SourceTree source, Kconfig config, KernelBinary binary, DebugTypes types) {
    this.source = source;
    this.config = config;
    this.binary = binary;
    this.types = types;
  }

  public CUnit of(UnitTypes unit) {
    return units.computeIfAbsent(unit.unit().path(), path -> new CUnit(this, unit));
  }

  public Optional<CDefinition> function(Symbol symbol) {
    return types.ofCode(symbol.address()).flatMap(unit -> of(unit).function(symbol.sourceName()));
  }

  /** A function that any unit can call, if its path passes the filter. */
  public Optional<CDefinition> global(String name, Predicate<String> paths) {
    return binary
        .symbols()
        .named(name)
        .filter(symbol -> symbol.function() && symbol.file().isEmpty())
        .filter(symbol ->
            binary.debugInfo().unitAt(symbol.address()).map(Unit::path).filter(paths).isPresent())
        .flatMap(this::function);
  }

  FileIndex index(String path) {
    return indexes.computeIfAbsent(
        path, key -> new FileIndex(CTokens.of(source.text(path), new Conditionals(config))));
  }

  Directives directives(String path) {
    return directives.computeIfAbsent(path, key -> Directives.of(source.text(path), config));
  }

  /** The paths of the headers that a file includes. */
  List<String> includes(String path) {
    return includes.computeIfAbsent(
        path, key -> directives(path).includes().stream().flatMap(h -> find(path, h)).toList());
  }

  private Stream<String> find(String includer, String header) {
    // The build generates the asm headers that only include their generic form.
    String generic = header.replaceFirst("^asm/", "asm-generic/");
    return Stream.concat(
            Stream.of(Path.of(includer).resolveSibling(header).normalize().toString()),
            Stream.of(header, generic).flatMap(name -> INCLUDE_PATH.stream().map(at -> at + name)))
        .filter(path -> !path.startsWith("/") && !path.startsWith("..") && !path.equals(includer))
        .filter(path -> existing.computeIfAbsent(path, p -> Files.exists(source.root().resolve(p))))
        .limit(1);
  }
}
