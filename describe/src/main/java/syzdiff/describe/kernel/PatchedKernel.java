package syzdiff.describe.kernel;

import com.google.common.base.Suppliers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import syzdiff.describe.c.CUnits;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.DebugTypes;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.patchfocus.focus.KernelFiles;
import syzdiff.patchfocus.focus.PatchFocus;
import syzdiff.patchfocus.source.Kconfig;
import syzdiff.patchfocus.source.SourceTree;
import syzdiff.prog.api.Internal;
import syzdiff.prog.syzlang.DescriptionSet;
import syzdiff.prog.syzlang.Descriptions;

/** All that a family reads. The families share one, in turn; it is not thread-safe. */
@Internal
public final class PatchedKernel {
  /** How many variables on either side of a global one may tell its source file. */
  private static final int NEIGHBOURS = 8;

  private final KernelFiles files;
  private final PatchFocus focus;
  private final GivenDescriptions given;
  private final DebugTypes types;
  private final SourceTree source;
  private final List<Symbol> variables;
  private final CUnits units;
  private final Supplier<Leads> leads = Suppliers.memoize(() -> new Leads(this));
  private final Supplier<Tables> tables = Suppliers.memoize(() -> new Tables(this));

  public PatchedKernel(KernelFiles files, PatchFocus focus, DescriptionSet given) {
    this.files = files;
    this.focus = focus;
    this.given = new GivenDescriptions(given, LoggerFactory.getLogger(Descriptions.class)::warn);
    types = new DebugTypes(focus.binary().debugInfo());
    variables = focus.binary().symbols().variables();
    source = sourceOf(files);
    units = new CUnits(source, Kconfig.read(files.obj().resolve(".config")), focus.binary(), types);
  }

  public static SourceTree sourceOf(KernelFiles files) {
    Path linked = files.src().resolve("source"); // A build made with O= links to its tree.
    return new SourceTree(Files.exists(linked.resolve("Kconfig")) ? linked : files.src());
  }

  public KernelFiles files() {
    return files;
  }

  public PatchFocus focus() {
    return focus;
  }

  public KernelBinary binary() {
    return focus.binary();
  }

  public GivenDescriptions given() {
    return given;
  }

  public DebugTypes types() {
    return types;
  }

  public SourceTree source() {
    return source;
  }

  public CUnits units() {
    return units;
  }

  public Leads leads() {
    return leads.get();
  }

  public Tables tables() {
    return tables.get();
  }

  public StaticValue value(CType type, long address) {
    return new StaticValue(binary(), type, address);
  }

  public StaticValue value(UnitTypes.Variable variable) {
    return StaticValue.of(binary(), variable);
  }

  /** A variable with its declared type. This decodes the unit that defines it. */
  public Optional<StaticValue> value(Symbol variable) {
    return unitOf(variable).flatMap(unit -> unit.variableAt(variable.address())).map(this::value);
  }

  /** The unit that defines a function or a variable. */
  public Optional<UnitTypes> unitOf(Symbol symbol) {
    if (symbol.function()) {
      return types.ofCode(symbol.address());
    }
    // Only a static symbol names its file. The linker keeps the variables of a file together.
    Stream<Symbol> witnesses = symbol.file().isEmpty() ? neighbours(symbol) : Stream.of(symbol);
    return Stream.concat(
            pointedTo(symbol).limit(2).flatMap(code -> types.ofCode(code.address()).stream()),
            witnesses
                .map(Symbol::file)
                .filter(file -> !file.isEmpty())
                .distinct()
                .flatMap(file -> types.unitsNamed(file).stream())
                .map(types::of))
        .filter(unit -> unit.variableAt(symbol.address()).isPresent())
        .findFirst();
  }

  /** The functions that a variable points to, as far as they can be of its own file. */
  private Stream<Symbol> pointedTo(Symbol variable) {
    var bytes = binary().image().read(variable.address(), variable.size());
    return IntStream.range(0, bytes.limit() / Long.BYTES)
        .mapToObj(i -> Optional.ofNullable(binary().symbols().functionAt(bytes.getLong(8 * i))))
        .flatMap(Optional::stream)
        .filter(code -> !code.file().isEmpty())
        .filter(code -> variable.file().isEmpty() || variable.file().equals(code.file()));
  }

  private Stream<Symbol> neighbours(Symbol variable) {
    int index = variables.indexOf(variable);
    return IntStream.rangeClosed(1, NEIGHBOURS)
        .flatMap(step -> IntStream.of(index - step, index + step))
        .filter(i -> i >= 0 && i < variables.size())
        .mapToObj(variables::get);
  }
}
