package syzdiff.patchfocus.flow;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import syzdiff.patchfocus.binary.ControlFlow;
import syzdiff.patchfocus.binary.KernelBinary;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.binary.Symbols;
import syzdiff.patchfocus.dwarf.DebugInfo;
import syzdiff.patchfocus.dwarf.Unit;

/** Finds where pointers to a function are kept: in tables, or by code that registers it. */
final class Holders {
  /** One function can be in thousands of tables, but then in the same field of each. */
  private static final int MAX_CLUES = 8;

  /** The place of a pointer in a variable. */
  record Slot(Symbol table, int offset) {}

  /** An instruction that takes a symbol's address, and the function that it calls next. */
  private record Mention(long address, @Nullable Symbol nextCallee) {}

  private final Symbols symbols;
  private final FieldNames fieldNames;
  private final ListMultimap<Symbol, Slot> slots = ArrayListMultimap.create();
  private final ListMultimap<Symbol, Symbol> staticEntries = ArrayListMultimap.create();
  private final ListMultimap<Symbol, Mention> mentions = ArrayListMultimap.create();

  Holders(KernelBinary binary, FieldNames fieldNames) {
    symbols = binary.symbols();
    this.fieldNames = fieldNames;
    for (Symbol table : binary.symbols().variables()) {
      if (!table.name().startsWith("__UNIQUE_ID") && !table.name().startsWith("kallsyms")) {
        addSlots(binary, table);
      }
    }
  }

  /** Boot code counts too, since it registers most handlers. */
  void addMentions(ControlFlow flow) {
    Symbol nextCallee = null;
    for (Site site : flow.sites().reversed()) {
      if (site instanceof Site.Call call) {
        nextCallee = symbols.functionAt(call.callee());
      } else if (site instanceof Site.Reference reference) {
        List<Mention> known = mentions.get(reference.symbol());
        if (known.size() < MAX_CLUES) {
          known.add(new Mention(site.address(), nextCallee));
        }
      }
    }
  }

  /** Whether any code or table has the address of a function. */
  boolean isHeld(Symbol function) {
    return slots.containsKey(function) || mentions.containsKey(function);
  }

  List<Slot> slotsOf(Symbol symbol) {
    return slots.get(symbol);
  }

  /** The units that mention a function, and those that may define a table of it. */
  Set<String> unitsHolding(Symbol function, DebugInfo debugInfo) {
    Set<String> paths = new LinkedHashSet<>();
    List<Long> code = new ArrayList<>();
    mentions.get(function).forEach(mention -> code.add(mention.address()));
    for (Slot slot : slots.get(function).stream().limit(MAX_CLUES).toList()) {
      code.add(function.address());
      staticEntries.get(slot.table()).forEach(sibling -> code.add(sibling.address()));
      mentions.get(slot.table()).forEach(user -> code.add(user.address()));
      // A static table knows the base name of its file.
      String name = "/" + slot.table().file();
      if (!name.equals("/" + function.file())) {
        debugInfo.units().stream()
            .map(Unit::path)
            .filter(p -> p.endsWith(name))
            .forEach(paths::add);
      }
    }
    code.forEach(address -> debugInfo.unitAt(address).map(Unit::path).ifPresent(paths::add));
    return paths;
  }

  /** The functions that take a table's address, and those that they give it to. */
  Stream<Symbol> registrarsOf(Symbol table) {
    return mentions.get(table).stream()
        .flatMap(mention -> Stream.of(symbols.functionAt(mention.address()), mention.nextCallee()))
        .filter(Objects::nonNull);
  }

  /** The names of the fields that may hold a function. */
  Set<String> fieldsOf(Symbol function) {
    if (!slots.containsKey(function) && !mentions.containsKey(function)) {
      return Set.of();
    }
    String name = function.sourceName();
    Set<String> fields = new HashSet<>(fieldNames.holding(name, function.address()));
    List<Mention> passed = new ArrayList<>(mentions.get(function));
    passed.forEach(mention -> fields.addAll(fieldNames.holding(name, mention.address())));
    for (Slot slot : slots.get(function).stream().limit(MAX_CLUES).toList()) {
      // A table is defined in the file of its static entries, or else of some code that uses it.
      for (Symbol sibling : staticEntries.get(slot.table())) {
        fields.addAll(fieldNames.holding(name, sibling.address()));
      }
      for (Mention user : mentions.get(slot.table())) {
        fields.addAll(fields.isEmpty() ? fieldNames.holding(name, user.address()) : Set.of());
      }
      passed.addAll(fields.isEmpty() ? mentions.get(slot.table()) : List.of());
    }
    Set<String> direct = Set.copyOf(fields);
    for (Mention mention : passed) {
      if (mention.nextCallee() != null) {
        fields.addAll(fieldNames.registeredAs(direct, mention.nextCallee()));
      }
    }
    return fields;
  }

  private void addSlots(KernelBinary binary, Symbol table) {
    ByteBuffer bytes = binary.image().read(table.address(), table.size());
    for (int at = 0; at + 8 <= bytes.limit(); at += 8) {
      long value = bytes.getLong(at);
      Symbol target = binary.isAddress(value) ? binary.symbols().at(value) : null;
      if (target != null && target.address() == value) {
        slots.put(target, new Slot(table, at));
        if (target.function() && !target.file().isEmpty() && !staticEntries.containsKey(table)) {
          staticEntries.put(table, target);
        }
      }
    }
  }
}
