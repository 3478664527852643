package syzdiff.describe.kernel;

import com.google.common.base.Suppliers;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;
import syzdiff.patchfocus.dwarf.UnitTypes;
import syzdiff.prog.api.Internal;

/** Finds the kernel's static structs by what they point to. */
@Internal
public final class Tables {
  /** Each table may cost the decoding of a unit. */
  private static final int MAX_LEADING = 60;

  /** A function in more tables than this is a default, such as noop_llseek or proc_dointvec. */
  private static final int MAX_HOLDERS = 12;

  private static final int MAX_ELEMENTS = 512;

  /** How far guesses are followed if no likely way starts at one of the entrances. */
  private static final int LAST_RESORT = 70;

  /** The tables through which user space enters. */
  private static final Pattern ENTRANCES =
      Pattern.compile(
          "\\w+_(operations|attribute)|proto(_ops)?|proc_ops|ctl_table|genl_\\w+|rtnl_\\w+");

  /**
   * A struct that is a variable, or a part of one.
   *
   * @param distance from the change, as in {@link Leads}
   */
  public record Table(StaticValue value, Symbol variable, int distance) {
    public boolean is(String... structNames) {
      return List.of(structNames).contains(value.structName());
    }

    public StaticValue field(String name) {
      return value.field(name);
    }
  }

  private final PatchedKernel kernel;
  private final NavigableMap<Long, LongList> slots = new TreeMap<>();
  private final Supplier<List<Table>> leading = Suppliers.memoize(this::findLeading);

  Tables(PatchedKernel kernel) {
    this.kernel = kernel;
    KernelBinary binary = kernel.binary();
    for (Symbol variable : binary.symbols().variables()) {
      if (!variable.name().startsWith("__UNIQUE_ID") && !variable.name().startsWith("kallsyms")) {
        ByteBuffer bytes = binary.image().read(variable.address(), variable.size());
        for (int at = 0; at + Long.BYTES <= bytes.limit(); at += Long.BYTES) {
          long target = bytes.getLong(at);
          if (target != 0 && binary.image().sectionAt(target) != null) {
            slots.computeIfAbsent(target, key -> new LongArrayList(1)).add(variable.address() + at);
          }
        }
      }
    }
  }

  /** The structs that point to a lead, the nearest first; then those of the changed files. */
  public List<Table> leading() {
    return leading.get();
  }

  /** The innermost structs that hold a pointer to an address. They get the distance given. */
  public List<Table> holders(long target, int distance) {
    List<Table> holders = new ArrayList<>();
    for (long slot :
        slots.getOrDefault(target, LongList.of()).longStream().limit(MAX_HOLDERS).toArray()) {
      Symbol variable = kernel.binary().symbols().at(slot);
      if (variable != null) {
        kernel
            .value(variable)
            .flatMap(value -> structAround(value, slot))
            .ifPresent(struct -> holders.add(new Table(struct, variable, distance)));
      }
    }
    return holders;
  }

  /** The addresses within a variable that some other variable points to. */
  public Set<Long> targetsIn(Symbol variable) {
    return Collections.unmodifiableSet(slots.subMap(variable.address(), variable.end()).keySet());
  }

  /** The structs that a unit defines as variables, or as the elements of arrays. */
  public List<Table> definedIn(UnitTypes unit, int distance) {
    List<Table> tables = new ArrayList<>();
    for (UnitTypes.Variable each : unit.variables()) {
      Symbol symbol = kernel.binary().symbols().at(each.address());
      StaticValue value = kernel.value(each);
      CType type = each.type() instanceof CType.Array array ? array.element() : each.type();
      if (symbol != null && type instanceof CType.Struct) {
        (each.type() instanceof CType.Array ? value.elements() : List.of(value))
            .stream()
                .limit(MAX_ELEMENTS)
                .forEach(struct -> tables.add(new Table(struct, symbol, distance)));
      }
    }
    return tables;
  }

  private List<Table> findLeading() {
    Map<Long, Table> found = new LinkedHashMap<>();
    addHolders(Leads.GUESSED, found);
    if (found.values().stream()
        .noneMatch(table -> ENTRANCES.matcher(table.value().structName()).matches())) {
      addHolders(Leads.GUESSED + LAST_RESORT, found);
    }
    kernel.leads().changedFiles().stream()
        .flatMap(path -> kernel.types().ofFile(path).stream())
        .flatMap(unit -> definedIn(unit, Leads.SAME_FILE).stream())
        .forEach(table -> found.putIfAbsent(table.value().address(), table));
    return List.copyOf(found.values());
  }

  private void addHolders(int limit, Map<Long, Table> found) {
    kernel
        .leads()
        .functions()
        .forEach((function, distance) -> {
          int count = slots.getOrDefault(function.address(), LongList.of()).size();
          boolean changed = kernel.leads().distance(function.sourceName()) == 0;
          if (found.size() < MAX_LEADING && distance < limit && (changed || count <= MAX_HOLDERS)) {
            holders(function.address(), distance)
                .forEach(table -> found.putIfAbsent(table.value().address(), table));
          }
        });
  }

  private static Optional<StaticValue> structAround(StaticValue value, long slot) {
    if (value.type() instanceof CType.Array array && array.element().size() > 0) {
      return structAround(value.at((slot - value.address()) / array.element().size()), slot);
    }
    if (!(value.type() instanceof CType.Struct struct)) {
      return Optional.empty();
    }
    return struct.namedMembers().stream()
        .map(value::field)
        .filter(part -> slot >= part.address() && slot < part.address() + part.type().size())
        .findFirst()
        .flatMap(part -> structAround(part, slot))
        .or(() -> Optional.of(value));
  }
}
