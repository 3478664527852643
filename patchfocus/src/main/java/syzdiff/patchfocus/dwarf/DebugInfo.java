package syzdiff.patchfocus.dwarf;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import syzdiff.prog.api.Internal;

/**
 * A binary's compilation units and line tables. Only the list of units is kept: each question
 * decodes just the units that it concerns. Thread-safe.
 */
public final class DebugInfo {
  private record Owner(Range range, Unit unit) {}

  private final MappedSections kernel;
  private final Map<Unit, MappedSections> ofModules = new HashMap<>();
  private final SourcePaths paths;
  private final List<Unit> units = new ArrayList<>();
  private final TreeMap<Long, Owner> owners = new TreeMap<>();

  /**
   * {@code sectionByName} gives little-endian buffers, empty for a section that is absent. It is
   * asked again now and then, so that it can let go of the pages that have been read.
   */
  public DebugInfo(Function<String, ByteBuffer> sectionByName) {
    this(List.of(sectionByName));
  }

  /** The same for vmlinux, which comes first, and modules that are linked at other addresses. */
  @Internal
  public DebugInfo(List<Function<String, ByteBuffer>> files) {
    kernel = new MappedSections(files.getFirst());
    List<Unit> own = unitsIn(kernel);
    SourcePaths found = new SourcePaths(own);
    paths = found;
    own.forEach(unit -> units.add(relative(unit, found)));
    for (Function<String, ByteBuffer> file : files.subList(1, files.size())) {
      MappedSections module = new MappedSections(file);
      for (Unit unit : unitsIn(module)) {
        units.add(relative(unit, found));
        ofModules.put(units.getLast(), module);
      }
    }
    for (Unit unit : units) {
      for (Range range : unit.ranges()) {
        if (range.end() > range.start()) {
          owners.put(range.start(), new Owner(range, unit));
        }
      }
    }
  }

  private static List<Unit> unitsIn(MappedSections file) {
    List<Unit> units = new ArrayList<>();
    int end = file.get().info().limit();
    for (int offset = 0; offset < end; ) {
      UnitReader reader = new UnitReader(file.get(), offset);
      Entry root = reader.root();
      if (root.has(Entry.STMT_LIST)) {
        units.add(
            new Unit(
                reader.string(root, Entry.NAME),
                reader.ranges(root),
                reader.string(root, Entry.COMP_DIR),
                offset,
                Math.toIntExact(root.value(Entry.STMT_LIST))));
      }
      offset = reader.end();
    }
    return units;
  }

  private static Unit relative(Unit unit, SourcePaths paths) {
    return new Unit(
        paths.relative(unit.directory(), unit.path()),
        unit.ranges(),
        unit.directory(),
        unit.infoOffset(),
        unit.lineOffset());
  }

  private Sections sections(Unit unit) {
    return ofModules.getOrDefault(unit, kernel).get();
  }

  /** Whether this source file is a unit of a module. */
  @Internal
  public boolean isInModule(String path) {
    return ofModules.keySet().stream().anyMatch(unit -> unit.path().equals(path));
  }

  /** Where the source was when it was compiled, if that shows. */
  @Internal
  public Optional<Path> sourceRoot() {
    return paths.tree().isEmpty() ? Optional.empty() : Optional.of(Path.of(paths.tree()));
  }

  public List<Unit> units() {
    return List.copyOf(units);
  }

  /** Reads the function types of one unit, anew each time. */
  @Internal
  public Prototypes prototypes(Unit unit) {
    return new Prototypes(unit, new UnitReader(sections(unit), unit.infoOffset()));
  }

  /** Decodes the types of one unit, anew each time. {@link DebugTypes} keeps them. */
  UnitTypes types(Unit unit) {
    return new UnitTypes(unit, new UnitReader(sections(unit), unit.infoOffset()));
  }

  /** The files that have code or a declaration in any unit. */
  @Internal
  public Set<String> files() {
    Set<String> seen = new HashSet<>();
    Set<String> files = new LinkedHashSet<>();
    for (Unit unit : units) {
      LineProgram program = new LineProgram(sections(unit), unit.lineOffset());
      for (int file = 0; file < program.fileCount(); file++) {
        String path = program.filePath(file);
        if (seen.add(path)) {
          files.add(paths.relative(unit.directory(), path));
        }
      }
    }
    return files;
  }

  public Optional<Unit> unitAt(long address) {
    return Optional.ofNullable(owners.floorEntry(address))
        .map(Map.Entry::getValue)
        .filter(owner -> owner.range().contains(address))
        .map(Owner::unit);
  }

  /** The innermost source line of each address that has one. */
  public Long2ObjectMap<SourceLine> linesAt(long[] addresses) {
    long[] sorted = addresses.clone();
    Arrays.sort(sorted);
    Set<Unit> concerned = new LinkedHashSet<>();
    Arrays.stream(sorted).forEach(address -> unitAt(address).ifPresent(concerned::add));
    Long2ObjectMap<SourceLine> lines = new Long2ObjectOpenHashMap<>();
    for (Unit unit : concerned) {
      LineProgram program = new LineProgram(sections(unit), unit.lineOffset());
      program.run((start, end, file, line, statement) -> {
        int i = start == end ? sorted.length : Arrays.binarySearch(sorted, start);
        for (i = i < 0 ? -i - 1 : i; i < sorted.length && sorted[i] < end; i++) {
          String path = paths.relative(unit.directory(), program.filePath(file));
          lines.put(sorted[i], new SourceLine(path, line));
        }
      });
    }
    return lines;
  }

  /** For each address in inlined code, the calls that lead there, innermost first. */
  @Internal
  public Map<Long, List<InlinedCall>> inlinedAt(Set<Long> addresses) {
    Map<Long, List<InlinedCall>> chains = new HashMap<>();
    addresses.stream()
        .collect(Collectors.groupingBy(this::unitAt))
        .forEach((unit, own) ->
            unit.ifPresent(
                found -> chains.putAll(new InlineChains(sections(found), paths, found).at(own))));
    return chains;
  }

  /**
   * The code of some lines of some files, wherever it was inlined. The result has a key for each
   * file that any unit mentions, even if none of its wanted lines has code.
   */
  public Map<String, List<Span>> spans(Map<String, IntPredicate> wanted) {
    Map<String, List<Span>> spans = new HashMap<>();
    Set<String> compiled = units.stream().map(Unit::path).collect(Collectors.toSet());
    // A file that is a unit of its own is hardly ever included by another.
    boolean everywhere = !compiled.containsAll(wanted.keySet());
    Set<String> baseNames = baseNames(wanted.keySet());
    for (Unit unit : units) {
      if (everywhere || wanted.containsKey(unit.path())) {
        collect(unit, wanted, baseNames, spans);
      }
    }
    return spans;
  }

  private record Sink(IntPredicate wanted, List<Span> spans) {}

  private void collect(
      Unit unit,
      Map<String, IntPredicate> wanted,
      Set<String> baseNames,
      Map<String, List<Span>> spans) {
    LineProgram program = new LineProgram(sections(unit), unit.lineOffset());
    Int2ObjectMap<Sink> sinks = new Int2ObjectOpenHashMap<>();
    for (int file = 0; file < program.fileCount(); file++) {
      if (baseNames.contains(baseName(program.fileName(file)))) {
        String path = paths.relative(unit.directory(), program.filePath(file));
        IntPredicate lines = wanted.get(path);
        if (lines != null) {
          sinks.put(file, new Sink(lines, spans.computeIfAbsent(path, key -> new ArrayList<>())));
        }
      }
    }
    if (sinks.isEmpty()) {
      return;
    }
    program.run((start, end, file, line, statement) -> {
      Sink sink = sinks.get(file);
      if (sink != null && sink.wanted().test(line)) {
        sink.spans().add(new Span(line, start, end, statement));
      }
    });
    UnitReader reader = new UnitReader(sections(unit), unit.infoOffset());
    reader.forEach(
        Entry.TAG_INLINED_SUBROUTINE,
        call -> {
          Sink sink = sinks.get((int) call.value(Entry.CALL_FILE));
          int line = (int) call.value(Entry.CALL_LINE);
          if (sink != null && sink.wanted().test(line)) {
            for (Range range : reader.ranges(call)) {
              if (range.end() > range.start()) {
                sink.spans().add(new Span(line, range.start(), range.end(), false));
              }
            }
          }
        });
  }

  private static Set<String> baseNames(Collection<String> paths) {
    return paths.stream().map(DebugInfo::baseName).collect(Collectors.toSet());
  }

  private static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }
}
