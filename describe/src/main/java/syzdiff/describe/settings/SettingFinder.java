package syzdiff.describe.settings;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import syzdiff.describe.c.CExpression;
import syzdiff.describe.c.CUnit;
import syzdiff.describe.handlers.Handler;
import syzdiff.describe.kernel.FilePaths;
import syzdiff.describe.kernel.Leads;
import syzdiff.describe.kernel.PatchedKernel;
import syzdiff.describe.kernel.StaticValue;
import syzdiff.describe.kernel.Tables.Table;
import syzdiff.patchfocus.binary.Site;
import syzdiff.patchfocus.binary.Symbol;
import syzdiff.patchfocus.dwarf.CType;

/** Finds the files whose handlers lead to the change, or whose variables the changed code reads. */
final class SettingFinder {
  private static final int WRITABLE = 0222;

  /** A larger variable holds more than one setting. */
  private static final int MAX_VARIABLE = 3 * Long.BYTES;

  /** Structs with the first values of what each namespace or device keeps for itself. */
  private static final List<String> TEMPLATES =
      List.of("init_net", "ipv6_devconf", "init_ipc_ns", "init_user_ns");

  /** A setting that is only read on the way ranks behind the handlers at that distance. */
  private static final int READ_PENALTY = 20;

  private final PatchedKernel kernel;
  private final Leads leads;
  private final FilePaths paths;

  SettingFinder(PatchedKernel kernel) {
    this.kernel = kernel;
    leads = kernel.leads();
    paths = new FilePaths(kernel);
  }

  /** The nearest first. */
  List<Setting> find(int limit) {
    List<Table> tables = new ArrayList<>(readByTheChange());
    for (Table table : kernel.tables().leading()) {
      if (table.is("kernel_param_ops")) {
        tables.addAll(kernel.tables().holders(table.value().address(), table.distance()));
      } else {
        tables.add(isChanged(table) ? new Table(table.value(), table.variable(), 0) : table);
      }
    }
    // A source file may have hundreds of sysctls that have nothing to do with one another.
    tables.removeIf(table -> table.is("ctl_table") && table.distance() >= Leads.SAME_FILE);
    tables.sort(Comparator.comparingInt(Table::distance));
    Set<List<String>> seen = new HashSet<>();
    return Stream.concat(
            tables.stream()
                .flatMap(table ->
                    of(table)
                        .map(setting -> isNew(table, setting) ? setting.asNew() : setting)
                        .stream()),
            withoutTables())
        .filter(setting -> setting.distance() < Leads.SAME_FILE || !setting.values().isEmpty())
        .filter(setting -> !setting.name().isEmpty() && seen.add(setting.patterns()))
        .limit(limit)
        .toList();
  }

  private boolean isNew(Table table, Setting setting) {
    return leads.isNew(setting.name()) || leads.isNew(table.variable().sourceName());
  }

  private boolean isChanged(Table table) {
    return Stream.concat(
            Stream.of(
                table.field("procname").string(),
                table.field("attr").field("name").string(),
                table.is("kernel_param") ? baseName(table.field("name").string()) : ""),
            Stream.of("extra1", "extra2", "arg")
                .flatMap(field -> table.field(field).symbol().stream())
                .filter(variable -> variable.size() <= MAX_VARIABLE)
                .map(Symbol::sourceName))
        .anyMatch(leads::isInChangedData);
  }

  /** The entries that point to a global variable, or a namespace's member, used near the change. */
  private List<Table> readByTheChange() {
    List<Table> tables = new ArrayList<>();
    variablesRead()
        .forEach((variable, distance) ->
            tables.addAll(kernel.tables().holders(variable.address(), distance)));
    for (String name : TEMPLATES) {
      kernel.binary().symbols().named(name).ifPresent(template -> addMembers(template, tables));
    }
    tables.removeIf(table -> !table.is("ctl_table", "kernel_param"));
    return tables;
  }

  private void addMembers(Symbol template, List<Table> tables) {
    Set<Long> targets = kernel.tables().targetsIn(template);
    Deque<StaticValue> open = new ArrayDeque<>(kernel.value(template).stream().toList());
    for (StaticValue owner; (owner = open.poll()) != null; ) {
      if (owner.type() instanceof CType.Struct struct) {
        for (CType.Member member : struct.namedMembers()) {
          StaticValue value = owner.field(member);
          int distance = leads.distanceOfUse(member.name());
          if (member.type() instanceof CType.Struct) {
            open.add(value);
          } else if (distance < Leads.FAR && targets.contains(value.address())) {
            tables.addAll(kernel.tables().holders(value.address(), distance + READ_PENALTY));
          }
        }
      }
    }
  }

  private Map<Symbol, Integer> variablesRead() {
    Map<Symbol, Integer> variables = new LinkedHashMap<>();
    for (Symbol function : leads.nearest()) {
      for (Site site : kernel.binary().flow(function).sites()) {
        if (site instanceof Site.Reference(long address, Symbol symbol)
            && !symbol.function()
            && symbol.size() <= MAX_VARIABLE
            && !symbol.name().startsWith("__")) {
          variables.putIfAbsent(symbol, leads.distance(function.sourceName()) + READ_PENALTY);
        }
      }
    }
    return variables;
  }

  /** Files with no table, as proc_create_single and debugfs_create_u32 make them. */
  private Stream<Setting> withoutTables() {
    Stream<Setting> shown =
        leads.nearest().stream()
            .filter(function -> function.name().contains("show"))
            .flatMap(f -> virtualFile(f, List.of(), leads.distance(f.sourceName())).stream());
    Stream<Setting> exposed =
        variablesRead().entrySet().stream()
            .filter(each -> !each.getKey().file().isEmpty())
            .flatMap(each ->
                virtualFile(each.getKey(), SettingValues.of(null), each.getValue()).stream());
    return Stream.concat(shown, exposed);
  }

  private Optional<Setting> of(Table table) {
    if (table.is("ctl_table")) {
      return Optional.of(sysctl(table)).filter(any -> table.field("proc_handler").number() != 0);
    } else if (table.is("kernel_param")) {
      return Optional.of(parameter(table)).filter(any -> table.field("perm").number() != 0);
    } else if (table.is("file_operations", "proc_ops", "seq_operations")) {
      StaticValue write = table.field(table.is("proc_ops") ? "proc_write" : "write");
      List<String> values = write.number() == 0 ? List.of() : values(write, "", "buffer", "count");
      return virtualFile(table.variable(), values, table.distance());
    } else if (table.is("configfs_attribute")) {
      return Optional.of(configfsAttribute(table));
    } else if (table.is("cftype")) {
      String name = table.field("name").string();
      List<String> patterns = List.of("./cgroup*/*" + name);
      return Optional.of(
          new Setting(name, patterns, values(table.field("write")), "", table.distance()));
    }
    return table.field("attr").structName().equals("attribute")
        ? Optional.of(sysfsAttribute(table))
        : Optional.empty();
  }

  private Optional<Setting> virtualFile(Symbol operations, List<String> values, int distance) {
    List<String> patterns = paths.ofVirtualFile(operations);
    return patterns.stream()
        .findFirst()
        .map(path ->
            new Setting(path.substring(path.lastIndexOf('/') + 1), patterns, values, "", distance));
  }

  private Setting sysctl(Table entry) {
    String name = entry.field("procname").string();
    List<String> patterns = new ArrayList<>();
    Optional<CUnit> unit = kernel.unitOf(entry.variable()).map(kernel.units()::of);
    unit.ifPresent(source ->
        source.calls(callee -> callee.matches("_*register_(net_)?sysctl\\w*")).stream()
            .flatMap(call -> call.arguments().stream())
            .flatMap(argument -> source.text(argument).stream())
            .filter(folder -> folder.matches("[\\w/-]+"))
            .distinct()
            .forEach(folder -> patterns.add("/proc/sys/" + folder + "/" + name)));
    boolean network = unit.filter(source -> source.path().startsWith("net/")).isPresent();
    String family =
        unit.map(CUnit::path)
            .filter(path -> path.matches("net/ipv[46]/.*"))
            .map(path -> path.substring(4, 9))
            .orElse("");
    patterns.add((network ? "/proc/sys/net/" + family : "/proc/sys/") + "**/" + name);
    boolean writable = (entry.field("mode").number() & WRITABLE) != 0;
    return new Setting(
        name, patterns, writable ? sysctlValues(entry) : List.of(), "", entry.distance());
  }

  private List<String> sysctlValues(Table entry) {
    StaticValue pointer = entry.field("proc_handler");
    Set<String> names = new HashSet<>();
    pointer.symbol().ifPresent(handler -> names.add(handler.name()));
    boolean generic =
        pointer
            .symbol()
            .filter(handler -> handler.name().matches("proc_do[a-z0-9]+(_minmax|_\\w*jiffies)?"))
            .isPresent();
    if (!generic) {
      pointer.symbol().flatMap(kernel.units()::function).stream()
          .flatMap(function -> function.body().expressions())
          .forEach(
              part -> names.add(part instanceof CExpression.Invocation call ? call.name() : ""));
    }
    String parsers = String.join(" ", names);
    if (!parsers.contains("vec")) {
      return values(pointer);
    }
    int size =
        parsers.contains("u8vec") ? 1 : parsers.contains("longvec") ? Long.BYTES : Integer.BYTES;
    boolean signed = size == Integer.BYTES && !parsers.contains("uintvec");
    CType limit = new CType.Int("", Math.max(size, Integer.BYTES), signed, false);
    StaticValue low = entry.field("extra1").target().as(limit);
    StaticValue high = entry.field("extra2").target().as(limit);
    long largest =
        size == Long.BYTES ? Long.MAX_VALUE : -1L >>> (Long.SIZE - 8 * size + (signed ? 1 : 0));
    boolean bounded = parsers.contains("minmax");
    long min = bounded && low.isPresent() ? low.number() : signed ? Integer.MIN_VALUE : 0;
    // A limit may be a variable that gets its value at boot.
    long max = bounded && high.number() > Math.max(min, 0) ? high.number() : largest;
    return SettingValues.between(min, max, entry.field("maxlen").number() / size);
  }

  private Setting parameter(Table entry) {
    String full = entry.field("name").string();
    String name = baseName(full);
    String module = full.contains(".") ? full.substring(0, full.indexOf('.')) : "kernel";
    boolean writable = (entry.field("perm").number() & WRITABLE) != 0;
    return new Setting(
        name,
        List.of("/sys/module/" + module + "/parameters/" + name),
        writable ? values(entry.field("ops").target().field("set")) : List.of(),
        "",
        entry.distance());
  }

  private Setting sysfsAttribute(Table attribute) {
    String name = attribute.field("attr").field("name").string();
    List<String> folders =
        attribute.is("device_attribute", "bin_attribute")
            ? List.of("class/*/*", "class/*/*/*", "bus/*/devices/*", "devices/**")
            : List.of(
                "kernel/**", "fs/**", "class/*", "block/*/**", "class/net/*/**", "bus/*/**", "**");
    StaticValue store = attribute.field(attribute.is("bin_attribute") ? "write" : "store");
    boolean writable = (attribute.field("attr").field("mode").number() & WRITABLE) != 0;
    return new Setting(
        name,
        folders.stream().map(folder -> "/sys/" + folder + "/" + name).toList(),
        writable ? values(store) : List.of(),
        "",
        attribute.distance());
  }

  /** Most attributes belong to an item, which a program makes in the subsystem's directory. */
  private Setting configfsAttribute(Table attribute) {
    String name = attribute.field("ca_name").string();
    String directory =
        kernel.unitOf(attribute.variable()).stream()
            .flatMap(unit -> kernel.tables().definedIn(unit, 0).stream())
            .filter(table -> table.is("configfs_subsystem"))
            .map(table -> table.field("su_group").field("cg_item").field("ci_namebuf").string())
            .map(subsystem -> "/sys/kernel/config/" + subsystem + "/syz0")
            .findFirst()
            .orElse("");
    StaticValue store = attribute.field("store");
    return new Setting(
        name,
        List.of("/sys/kernel/config/**/" + name),
        store.number() == 0 ? List.of() : values(store),
        directory,
        attribute.distance());
  }

  private List<String> values(StaticValue handler, String... roles) {
    return SettingValues.of(Handler.of(kernel, handler, roles).map(Handler::walk).orElse(null));
  }

  private static String baseName(String parameter) {
    return parameter.substring(parameter.indexOf('.') + 1);
  }
}
